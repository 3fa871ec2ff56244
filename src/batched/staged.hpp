#pragma once

#include <span>
#include <type_traits>

#include "backend/buffer.hpp"
#include "backend/resources.hpp"

namespace tailgp {

enum class Contents { kept, overwritten };

/// A caller's array as a device's jobs can reach it: in place if they can, and otherwise as a copy.
template <class T>
class Staged {
 public:
  Staged(Device& device, std::span<T> array, Contents contents = Contents::kept)
      : array_(array), copy_(device), data_(array.data()) {
    if (array.empty() || device.shares_host_memory() || in_gpu_memory(array.data())) return;
    data_ = contents == Contents::kept ? copy_.upload(array) : copy_.reserve(array.size());
  }

  T* data() const { return data_; }

  void write_back() const {
    if (data_ != array_.data()) copy_.download(array_);
  }

 private:
  std::span<T> array_;
  Buffer<std::remove_const_t<T>> copy_;
  T* data_;
};

}  // namespace tailgp
