// Values as bytes, for another process of the same program.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tailgp/matrix.hpp"

namespace tailgp::store {

/// Writes or reads plain values, pairs, sequences, matrices, and the records of fields.hpp.
template <bool kReading>
class Parcel {
 public:
  using Bytes = std::conditional_t<kReading, std::string_view, std::string>;

  Bytes bytes;

  template <class T>
  void operator()(const char* /*field*/, T& value) {
    transfer(value);
  }

  template <class T>
  void transfer(T& value) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_trivially_copyable_v<Plain>) {
      copy(&value, 1);
    } else if constexpr (requires { value.second; }) {
      transfer(value.first);
      transfer(value.second);
    } else if constexpr (std::is_same_v<Plain, Matrix>) {
      std::size_t shape[] = {value.rows(), value.columns()};
      transfer(shape);
      if constexpr (kReading) value = Matrix(shape[0], shape[1]);
      copy(value.values().data(), value.values().size());
    } else if constexpr (std::is_same_v<Plain, std::vector<bool>>) {
      std::string flags(value.begin(), value.end());
      transfer(flags);
      if constexpr (kReading) value.assign(flags.begin(), flags.end());
    } else if constexpr (requires { value.data(); }) {
      transfer_sequence(value);
    } else {
      fields(value, *this);
    }
  }

 private:
  template <class Sequence>
  void transfer_sequence(Sequence& items) {
    std::size_t size = items.size();
    transfer(size);
    if constexpr (kReading) items.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Sequence::value_type>) {
      copy(items.data(), size);
    } else {
      for (auto& item : items) transfer(item);
    }
  }

  template <class T>
  void copy(T* first, std::size_t count) {
    if (count == 0) return;
    if constexpr (kReading) {
      std::memcpy(first, bytes.data(), count * sizeof(T));
      bytes.remove_prefix(count * sizeof(T));
    } else {
      bytes.append(reinterpret_cast<const char*>(first), count * sizeof(T));
    }
  }
};

template <class T>
std::string pack(const T& value) {
  Parcel<false> parcel;
  parcel.transfer(value);
  return std::move(parcel.bytes);
}

/// What is no field of a record stays as it is in `value`.
template <class T>
T unpack(std::string_view bytes, T value = {}) {
  Parcel<true>{bytes}.transfer(value);
  return value;
}

}  // namespace tailgp::store
