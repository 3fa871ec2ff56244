#include "gpu.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <fmt/core.h>

#include <vector>

#include "shared_library.hpp"
#include "tailgp/error.hpp"

namespace tailgp::bench::gpu {
namespace {

/// The runtime and both libraries give 0 for success.
void check(int status, const char* function) {
  if (status != 0) throw DeviceError(fmt::format("{} failed with status {}.", function, status));
}

void wait() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

}  // namespace

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return {memory, cudaFree};
}

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "cudaMemcpy");
  wait();
}

std::function<void()> batched_cholesky(std::span<double> matrices, int n) {
  const cuda::SharedLibrary library(fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR));
  cusolverDnHandle_t handle = nullptr;
  check(TAILGP_LOAD(library, cusolverDnCreate)(&handle), "cusolverDnCreate");
  const std::shared_ptr<cusolverDnContext> solver(handle, TAILGP_LOAD(library, cusolverDnDestroy));

  std::vector<double*> starts;
  for (std::size_t at = 0; at < matrices.size(); at += n * n) starts.push_back(matrices.data() + at);
  const int count = static_cast<int>(starts.size());
  const std::shared_ptr<void> pointers = allocate(count * sizeof(double*)), failures = allocate(count * sizeof(int));
  copy(pointers.get(), starts.data(), count * sizeof(double*));

  return [=, factor = TAILGP_LOAD(library, cusolverDnDpotrfBatched)] {
    check(factor(solver.get(), CUBLAS_FILL_MODE_LOWER, n, static_cast<double**>(pointers.get()), n,
                 static_cast<int*>(failures.get()), count),
          "cusolverDnDpotrfBatched");
    wait();
  };
}

std::function<void()> product(const double* a, double* c, int n) {
  const cuda::SharedLibrary library(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR));
  cublasHandle_t handle = nullptr;
  check(TAILGP_LOAD(library, cublasCreate_v2)(&handle), "cublasCreate");
  const std::shared_ptr<cublasContext> blas(handle, TAILGP_LOAD(library, cublasDestroy_v2));

  return [=, multiply = TAILGP_LOAD(library, cublasDgemm_v2)] {
    const double one = 1, zero = 0;
    check(multiply(blas.get(), CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &one, a, n, a, n, &zero, c, n), "cublasDgemm");
    wait();
  };
}

}  // namespace tailgp::bench::gpu
