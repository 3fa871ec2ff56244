#pragma once

#include <memory>
#include <span>

#include "backend/device.hpp"

namespace tailgp {

/// An array in a device's memory. The device must outlive it.
template <class T>
class Buffer {
 public:
  explicit Buffer(Device& device) : memory_(nullptr, Release{&device, 0}) {}

  T* data() const { return memory_.get(); }
  std::size_t capacity() const { return memory_.get_deleter().bytes / sizeof(T); }

  /// Makes room for `count` elements. Growing discards the contents.
  T* reserve(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (bytes > memory_.get_deleter().bytes) {
      memory_ = {nullptr, Release{&device(), 0}};
      memory_ = {static_cast<T*>(device().allocate(bytes)), Release{&device(), bytes}};
    }
    return data();
  }

  T* upload(std::span<const T> host) {
    device().copy(reserve(host.size()), host.data(), host.size_bytes());
    return data();
  }

  /// The host's array as jobs can read it: in place where they share its memory, so it must stay unchanged meanwhile.
  const T* mirror(std::span<const T> host) { return device().shares_host_memory() ? host.data() : upload(host); }

  void download(std::span<T> host) const { device().copy(host.data(), data(), host.size_bytes()); }

 private:
  struct Release {
    Device* device;
    std::size_t bytes;
    void operator()(T* memory) const { device->release(memory, bytes); }
  };

  Device& device() const { return *memory_.get_deleter().device; }

  std::unique_ptr<T, Release> memory_;
};

}  // namespace tailgp
