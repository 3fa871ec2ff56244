#pragma once

#include "math/inline.hpp"

#define TAILGP_TILE TAILGP_INLINE
/// A step too large to be worth repeating at each call.
#define TAILGP_STEP __attribute__((noinline)) inline
/// Only a GPU keeps whole matrices in registers.
#define TAILGP_UNROLL_TILES
#ifdef __AVX2__
#define TAILGP_UNROLL_ENTRIES TAILGP_UNROLL
#else
#define TAILGP_UNROLL_ENTRIES
#endif
