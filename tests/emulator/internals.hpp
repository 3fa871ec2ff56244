// What the emulator's own sources share.
#pragma once

#include <deque>
#include <mutex>

#include "emulator/gpu.hpp"

struct CUstream_st {
  int device;
  std::deque<tailgp::emulator::Work> queue = {};
  std::size_t done = 0;
};

namespace tailgp::emulator {

/// The machine does one thing at a time.
extern std::recursive_mutex machine_mutex;

/// Runs an API call that needs a current device, and the stream to be that device's if there is one.
cudaError_t on_device(cudaStream_t stream, const std::function<cudaError_t()>& call);
/// `check` runs at once, and may throw Fault.
cudaError_t enqueue(cudaStream_t stream, const Work& check, const Work& work);

/// Opens device memory for its lifetime.
struct DeviceAccess {
  DeviceAccess();
  ~DeviceAccess();
};

/// -1 for the host's memory.
int device_holding(std::uintptr_t address);
/// Throws Fault unless the bytes lie within one allocation of the current device.
void require_device_memory(const void* memory, std::size_t bytes);

}  // namespace tailgp::emulator
