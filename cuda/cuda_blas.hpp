#pragma once

#include <memory>

#include "backend/blas.hpp"
#include "backend/device.hpp"
#include "stream.hpp"

namespace tailgp::cuda {

bool blas_is_installed();

/// Loads cuBLAS and cuSOLVER, which work on `stream` and take their workspace from `device`.
std::unique_ptr<Blas> open_blas(Device& device, const Stream& stream);

}  // namespace tailgp::cuda
