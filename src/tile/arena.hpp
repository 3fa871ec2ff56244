#pragma once

#include <cstddef>

#include "math/inline.hpp"

namespace tailgp {

/// Hands out consecutive pieces of a team's memory. A launch first runs the same requests on no memory, to measure
/// them.
struct Arena {
  double* memory = nullptr;
  std::size_t used = 0;

  template <class T = double>
  TAILGP_INLINE T* take(std::size_t count) {
    const std::size_t first = used;
    used += (count * sizeof(T) + 63) / 64 * 8;
    return memory != nullptr ? reinterpret_cast<T*>(memory + first) : nullptr;
  }
};

/// On a GPU, `near` is the first to get shared memory, and `far` goes to global memory unless it is small.
struct Arenas {
  Arena near, far;
};

}  // namespace tailgp
