#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include "backend/gpu.hpp"
#include "backend/memory_budget.hpp"

namespace tailgp {
namespace {

/// The first with tensor cores for doubles.
constexpr int kLeastCapability = 8;

#ifdef TAILGP_QUICK_CUDA
constexpr const char* kBuildNote = "; the kernels are not optimised: build again with TAILGP_QUICK_CUDA=0";
#else
constexpr const char* kBuildNote = "";
#endif

BackendInfo unusable(std::string reason) {
  cudaGetLastError();
  return {"cuda", false, std::move(reason)};
}

std::string version_in_words(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string reason_for(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("the driver supports CUDA {}, but this build needs {}", version_in_words(driver),
                     version_in_words(CUDART_VERSION));
}

}  // namespace

int count_gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

BackendInfo describe_gpu(int device) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) return unusable(reason_for(status));
  if (device >= count) return unusable(fmt::format("there is no device {} among the {} visible", device, count));
  cudaDeviceProp gpu{};
  if (const cudaError_t status = cudaGetDeviceProperties(&gpu, device); status != cudaSuccess) {
    return unusable(reason_for(status));
  }
  const std::string name = gpu.name;
  if (gpu.major < kLeastCapability) {
    return unusable(fmt::format("{} has compute capability {}.{}, but {}.0 is needed", name, gpu.major, gpu.minor,
                                kLeastCapability));
  }
  return {"cuda", true,
          fmt::format("{}, {}, compute capability {}.{}{}", name, size_in_words(gpu.totalGlobalMem), gpu.major,
                      gpu.minor, kBuildNote)};
}

}  // namespace tailgp
