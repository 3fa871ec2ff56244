// Takes the place of the folder cuda/ in a build without nvcc.
#include "backend/gpu.hpp"
#include "tailgp/error.hpp"

namespace tailgp {

BackendInfo describe_gpu(int /*device*/) { return {"cuda", false, "this build of tailgp was made without CUDA"}; }

int count_gpus() { return 0; }

std::unique_ptr<Gpu> open_gpu(const ContextOptions& /*options*/, ThreadPool& /*threads*/) {
  throw DeviceError("This build of tailgp was made without CUDA. Use the CPU backend, or build it again with nvcc.");
}

int gpu_holding(const void* /*pointer*/) { return -1; }

}  // namespace tailgp
