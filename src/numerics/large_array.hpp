#pragma once

#include <sys/mman.h>

#include <cstddef>

#include "numerics/array.hpp"

namespace tailgp {

/// An unwritten array that asks for huge pages: faulting in small ones can take longer than filling them.
template <class T>
Array<T> large_array(std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  Array<T> array(size);
  void* start = array.data();
  std::size_t bytes = size * sizeof(T);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
  return array;
}

}  // namespace tailgp
