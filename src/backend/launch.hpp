// Each source file in src/jobs is compiled once for each target, into the target's own namespace.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tailgp {

enum class Target { portable, avx2, avx512, cuda };

/// What a launch needs of its device.
class Queue {
 public:
  using Body = void (*)(const void* state, std::int64_t begin, std::int64_t end, int worker);

  struct Slots {
    double* memory;
    std::int64_t count;
  };

  explicit Queue(Target target) : target(target) {}
  virtual ~Queue() = default;

  /// Device memory for one launch: `wanted` consecutive slots of `doubles`, or as many as half of the free memory
  /// holds, and at least one. It is kept, so only a larger request allocates.
  virtual Slots scratch(std::size_t doubles, std::int64_t wanted) = 0;
  /// CPU: ThreadPool::for_ranges, without the standard library's types.
  virtual void for_ranges(std::int64_t count, std::int64_t grain, Body body, const void* state) = 0;
  /// CUDA: makes the device current, and starts a __global__ function on the stream.
  virtual void start(const void* kernel, std::int64_t blocks, int threads, std::size_t shared_bytes,
                     void** arguments) = 0;
  /// CUDA: how many blocks of this kernel the whole device holds at once.
  virtual int resident_blocks(const void* kernel, int threads, std::size_t shared_bytes) = 0;

  const Target target;
  int workers = 1;                    ///< CPU threads
  std::size_t most_shared_bytes = 0;  ///< the shared memory that one CUDA block can be given
};

namespace portable {
template <class Job>
void launch(Queue& queue, const Job& job, std::int64_t count);
}
namespace avx2 {
template <class Job>
void launch(Queue& queue, const Job& job, std::int64_t count);
}
namespace avx512 {
template <class Job>
void launch(Queue& queue, const Job& job, std::int64_t count);
}
namespace cuda {
// Without CUDA no queue has this target, and the reference is weak: only the tests' emulator then defines it.
template <class Job>
#ifndef TAILGP_WITH_CUDA
[[gnu::weak]]
#endif
void launch(Queue& queue, const Job& job, std::int64_t count);
}  // namespace cuda

template <class Job>
void launch_on(Queue& queue, const Job& job, std::int64_t count) {
  if (queue.target == Target::cuda) return cuda::launch(queue, job, count);
#ifdef __x86_64__
  if (queue.target == Target::avx512) return avx512::launch(queue, job, count);
  if (queue.target == Target::avx2) return avx2::launch(queue, job, count);
#endif
  portable::launch(queue, job, count);
}

}  // namespace tailgp
