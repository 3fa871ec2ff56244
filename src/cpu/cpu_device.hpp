#pragma once

#include <memory>

#include "backend/device.hpp"
#include "tailgp/context.hpp"

namespace tailgp {

/// Throws DeviceError if this processor lacks the instructions.
Target target_for(InstructionSet instructions);

BackendInfo describe_cpu();

/// memcpy, on several threads.
void copy_on(ThreadPool& threads, void* to, const void* from, std::size_t bytes);

std::unique_ptr<Device> open_cpu(const ContextOptions& options, ThreadPool& threads);

}  // namespace tailgp
