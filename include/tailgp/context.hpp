#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "tailgp/export.hpp"

namespace tailgp {

enum class Backend {
  automatic,  ///< whichever will finish first, the GPU's start-up counted
  cpu,
  cuda,
};

/// The CPU backend's vector instructions. All give the same bits.
enum class InstructionSet { best, portable, avx2, avx512 };

struct ContextOptions {
  Backend backend = Backend::automatic;
  int threads = 0;               ///< 0: one for each core that this process may use
  int device = 0;                ///< the CUDA device
  void* stream = nullptr;        ///< a cudaStream_t of the caller's; by default the context makes its own
  std::size_t memory_limit = 0;  ///< bytes on the backend; 0: what is free. A larger cohort is streamed.
  InstructionSet instruction_set = InstructionSet::best;
};

namespace detail {
class Resources;
}

/// Where work runs. Copies share one set of threads and one stream, and take turns on them; separate contexts run side
/// by side. Nothing is started before it is needed.
class TAILGP_API Context {
 public:
  Context();
  /// Throws DeviceError, with the reason, if the backend or instruction set that it names is not usable.
  explicit Context(const ContextOptions& options);

  const ContextOptions& options() const;
  detail::Resources& resources() const { return *resources_; }

 private:
  std::shared_ptr<detail::Resources> resources_;
};

struct BackendInfo {
  std::string name;  ///< "cpu" or "cuda"
  bool available = false;
  std::string description;  ///< the hardware, or the reason why it cannot be used
};

TAILGP_API std::vector<BackendInfo> backends();

/// Those that this processor can run, slowest first.
TAILGP_API std::vector<InstructionSet> instruction_sets();

}  // namespace tailgp
