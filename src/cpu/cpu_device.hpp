#pragma once

#include <memory>

#include "backend/device.hpp"
#include "tailgp/context.hpp"

namespace tailgp {

/// Throws DeviceError if this processor lacks the instructions.
Target target_for(InstructionSet instructions);

BackendInfo describe_cpu();

std::unique_ptr<Device> open_cpu(const ContextOptions& options, ThreadPool& threads);

}  // namespace tailgp
