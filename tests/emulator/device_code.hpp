// What nvcc gives device code. The build puts this ahead of each source that nvcc would compile.
#pragma once

#include <bit>
#include <cmath>

#include "emulator/block.hpp"

#define __CUDACC__ 1
#define __CUDA_ARCH__ 900
#define __global__
#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __shared__ thread_local  // a block's fibers share one thread
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }

inline void __syncthreads() { tailgp::emulator::sync_block(); }
inline void __syncwarp(unsigned mask = ~0U) { tailgp::emulator::exchange(mask, "__syncwarp", {}); }

/// Values travel as doubles, which hold any 32-bit integer exactly.
template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  const int lane = (threadIdx.x % 32 & -width) + (source & (width - 1));
  return static_cast<T>(tailgp::emulator::exchange(mask, "__shfl_sync", {static_cast<double>(value)})[lane][0]);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped) {
  const int lane = (threadIdx.x ^ flipped) % 32;
  return static_cast<T>(tailgp::emulator::exchange(mask, "__shfl_xor_sync", {static_cast<double>(value)})[lane][0]);
}
