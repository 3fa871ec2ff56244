// What the benchmark needs of CUDA itself. Each call returns when its work is done, or throws DeviceError.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

namespace tailgp::bench::gpu {

std::shared_ptr<void> allocate(std::size_t bytes);

/// In any direction.
void copy(void* to, const void* from, std::size_t bytes);

/// A call of cuSOLVER's batched Cholesky on matrices of n rows each.
std::function<void()> batched_cholesky(std::span<double> matrices, int n);

/// A call of cuBLAS for c = a a', with n rows and columns.
std::function<void()> product(const double* a, double* c, int n);

}  // namespace tailgp::bench::gpu
