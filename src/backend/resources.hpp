#pragma once

#include <memory>

#include "backend/device.hpp"
#include "backend/thread_pool.hpp"
#include "tailgp/context.hpp"

namespace tailgp {

ThreadPool& threads_of(const Context& context);

/// The device on which work of about `flops` operations, on `bytes` of data that the host holds, will finish first. It
/// keeps the context's resources alive.
std::shared_ptr<Device> device_for(const Context& context, double flops, double bytes);

}  // namespace tailgp
