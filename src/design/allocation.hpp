#pragma once

#include <cstddef>

#include "numerics/array.hpp"

namespace tailgp {

/// Throws InputError, with the size, if the host lacks the memory.
void require_host_memory(double bytes);

/// Faulting in ordinary pages would cost more than filling them.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Unwritten.
template <class T>
Array<T> large_array(std::size_t size) {
  require_host_memory(static_cast<double>(size) * sizeof(T));
  Array<T> array(size);
  prefer_huge_pages(array.data(), size * sizeof(T));
  return array;
}

}  // namespace tailgp
