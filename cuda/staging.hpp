#pragma once

#include <array>
#include <cstddef>

#include "backend/thread_pool.hpp"
#include "stream.hpp"

namespace tailgp::cuda {

/// Moves a large array through two pinned buffers: the host's threads work on one while the other is on the bus. The
/// driver would do the same on one thread. All calls need the device to be current.
class Staging {
 public:
  static constexpr std::size_t kChunk = 8 << 20;
  /// Below this, pinning the buffers takes longer than it saves.
  static constexpr std::size_t kLeastBytes = 4 * kChunk;

  Staging(const Stream& stream, ThreadPool& threads);

  void upload(char* to, const char* from, std::size_t bytes);
  void download(char* to, const char* from, std::size_t bytes);

 private:
  struct Slot {
    Owned<void*> memory;
    Owned<cudaEvent_t> moved;
  };

  /// The slot of the chunk at this offset, once it is off the bus.
  Slot& idle_slot(std::size_t offset);
  void move(const Slot& slot, void* to, const void* from, std::size_t bytes) const;

  const Stream& stream_;
  ThreadPool& threads_;
  std::array<Slot, 2> slots_;
};

}  // namespace tailgp::cuda
