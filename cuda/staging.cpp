#include "staging.hpp"

#include <algorithm>

#include "cpu/cpu_device.hpp"

namespace tailgp::cuda {

Staging::Staging(const Stream& stream, ThreadPool& threads) : stream_(stream), threads_(threads) {
  for (Slot& slot : slots_) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, kChunk), "pinning memory");
    slot.memory = stream.own(memory, cudaFreeHost);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
    slot.moved = stream.own(event, cudaEventDestroy);
  }
}

void Staging::upload(char* to, const char* from, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += kChunk) {
    const std::size_t length = std::min(kChunk, bytes - offset);
    const Slot& slot = idle_slot(offset);
    copy_on(threads_, slot.memory.get(), from + offset, length);
    move(slot, to + offset, slot.memory.get(), length);
  }
}

void Staging::download(char* to, const char* from, std::size_t bytes) {
  const auto request = [&](std::size_t offset) {
    const Slot& slot = idle_slot(offset);
    move(slot, slot.memory.get(), from + offset, std::min(kChunk, bytes - offset));
  };
  request(0);
  for (std::size_t offset = 0; offset < bytes; offset += kChunk) {
    if (offset + kChunk < bytes) request(offset + kChunk);
    copy_on(threads_, to + offset, idle_slot(offset).memory.get(), std::min(kChunk, bytes - offset));
  }
}

Staging::Slot& Staging::idle_slot(std::size_t offset) {
  Slot& slot = slots_[offset / kChunk % slots_.size()];
  check(cudaEventSynchronize(slot.moved.get()), "copying memory");
  return slot;
}

void Staging::move(const Slot& slot, void* to, const void* from, std::size_t bytes) const {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copying memory");
  check(cudaEventRecord(slot.moved.get(), stream_.get()), "copying memory");
}

}  // namespace tailgp::cuda
