// Thrust's steps, behind a header that needs no nvcc. Device says what they do.
#pragma once

#include <cstdint>

#include "stream.hpp"

namespace tailgp::cuda {

void gather(const Stream& stream, double* to, const double* from, const std::int64_t* index, std::int64_t count);
void scatter(const Stream& stream, double* to, const double* from, const std::int64_t* index, std::int64_t count);
void exclusive_scan(const Stream& stream, std::int64_t* offsets, const std::int64_t* sizes, std::int64_t count);

/// Throws DeviceError if the build holds no code that this device can run.
void check_architecture(const Stream& stream);

}  // namespace tailgp::cuda
