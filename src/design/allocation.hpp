#pragma once

#include <cstddef>

#include "numerics/large_array.hpp"

namespace tailgp {

/// Throws InputError, with the size, if the host lacks the memory.
void require_host_memory(double bytes);

/// A large_array, if the host has the memory.
template <class T>
Array<T> checked_array(std::size_t size) {
  require_host_memory(static_cast<double>(size) * sizeof(T));
  return large_array<T>(size);
}

}  // namespace tailgp
