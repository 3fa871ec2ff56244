#include "gpu.hpp"
#include "tailgp/error.hpp"

namespace tailgp::bench::gpu {
namespace {

[[noreturn]] void refuse() { throw DeviceError("This build was made without CUDA."); }

}  // namespace

std::shared_ptr<void> allocate(std::size_t) { refuse(); }
void copy(void*, const void*, std::size_t) { refuse(); }
std::function<void()> batched_cholesky(std::span<double>, int) { refuse(); }
std::function<void()> product(const double*, double*, int) { refuse(); }

}  // namespace tailgp::bench::gpu
