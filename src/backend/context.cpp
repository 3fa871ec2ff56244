#include "tailgp/context.hpp"

#include <fmt/core.h>

#include <mutex>

#include "backend/gpu.hpp"
#include "backend/resources.hpp"
#include "cpu/cpu_device.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

constexpr int kMostThreads = 4096;

// Round figures for Backend::automatic, in seconds, flops and bytes. Near the crossing point either choice will do.
constexpr double kFlopsOfCore = 1e10;
constexpr double kFlopsOfGpu = 2e12;
constexpr double kBytesToGpu = 1e10;
constexpr double kGpuStart = 0.5;
constexpr double kGpuLatency = 1e-3;

const ContextOptions& checked(const ContextOptions& options) {
  if (options.threads < 0 || options.threads > kMostThreads) {
    throw InputError(fmt::format("The thread count is {}. Give a number up to {}, or 0 for one thread on each core.",
                                 options.threads, kMostThreads));
  }
  if (options.device < 0) {
    throw InputError(fmt::format("The CUDA device is {}. Devices are numbered from 0.", options.device));
  }
  target_for(options.instruction_set);
  return options;
}

}  // namespace

class detail::Resources {
 public:
  explicit Resources(const ContextOptions& options) : options(options), threads(options.threads) {}

  Gpu& gpu() {
    const std::lock_guard lock(opening_);
    if (!gpu_) gpu_ = open_gpu(options, threads);
    return *gpu_;
  }

  Device& fastest(double flops, double bytes) {
    if (options.backend == Backend::cuda) return gpu();
    if (options.backend == Backend::cpu) return *cpu_;
    const double gain = flops / (kFlopsOfCore * threads.size()) - flops / kFlopsOfGpu - bytes / kBytesToGpu;
    return gain > kGpuLatency && gpu_is_worth(gain) ? *gpu_ : *cpu_;
  }

  const ContextOptions options;
  ThreadPool threads;

 private:
  /// Opens the GPU if that takes less than the seconds that it would gain. One refusal is final.
  bool gpu_is_worth(double gain) {
    const std::lock_guard lock(opening_);
    const bool started = options.stream != nullptr;
    if (!gpu_ && !refused_ && (started || gain > kGpuStart)) {
      try {
        gpu_ = open_gpu(options, threads);
      } catch (const DeviceError&) {
        refused_ = true;
      }
    }
    return gpu_ && gpu_->fit_for_any_work();
  }

  const std::unique_ptr<Device> cpu_ = open_cpu(options, threads);
  std::mutex opening_;
  std::unique_ptr<Gpu> gpu_;
  bool refused_ = false;
};

Context::Context() : Context(ContextOptions{}) {}

Context::Context(const ContextOptions& options) : resources_(std::make_shared<detail::Resources>(checked(options))) {
  if (options.backend == Backend::cuda) resources_->gpu();
}

const ContextOptions& Context::options() const { return resources_->options; }

std::vector<BackendInfo> backends() { return {describe_cpu(), describe_gpu(0)}; }

ThreadPool& threads_of(const Context& context) { return context.resources().threads; }

std::shared_ptr<Device> device_for(const Context& context, double flops, double bytes) {
  return {std::make_shared<Context>(context), &context.resources().fastest(flops, bytes)};
}

bool in_gpu_memory(const void* pointer) { return gpu_holding(pointer) >= 0; }

void check_reachable(const void* pointer, const Context& context) {
  const int holder = gpu_holding(pointer);
  if (holder < 0 || holder == context.options().device) return;
  throw InputError(
      fmt::format("An array is in the memory of GPU {0}, but the context uses GPU {1}. Set its device to {0}.", holder,
                  context.options().device));
}

std::shared_ptr<Device> gpu_of(const Context& context) {
  return {std::make_shared<Context>(context), &context.resources().gpu()};
}

}  // namespace tailgp
