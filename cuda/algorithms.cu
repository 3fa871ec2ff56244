#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>

#include "algorithms.hpp"
#include "entry.cuh"

namespace tailgp::cuda {
namespace {

__global__ void nothing() {}

template <class Step>
void run(const Stream& stream, std::string_view doing, Step step) {
  const Stream::Scope scope(stream);
  try {
    step(thrust::cuda::par_nosync.on(stream.get()));
  } catch (const std::exception& error) {
    fail(doing, error.what());
  }
}

}  // namespace

void gather(const Stream& stream, double* to, const double* from, const std::int64_t* index, std::int64_t count) {
  run(stream, "gathering", [=](auto policy) { thrust::gather(policy, index, index + count, from, to); });
}

void scatter(const Stream& stream, double* to, const double* from, const std::int64_t* index, std::int64_t count) {
  run(stream, "scattering", [=](auto policy) { thrust::scatter(policy, from, from + count, index, to); });
}

void exclusive_scan(const Stream& stream, std::int64_t* offsets, const std::int64_t* sizes, std::int64_t count) {
  run(stream, "summing sizes", [=](auto policy) { thrust::exclusive_scan(policy, sizes, sizes + count, offsets); });
}

void check_architecture(const Stream& stream) {
  const Stream::Scope scope(stream);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entry_of(nothing)), "loading this build's kernels");
}

}  // namespace tailgp::cuda
