#pragma once

#include <stdexcept>

#include "tailgp/export.hpp"

namespace tailgp {

/// Misuse throws, with a message that names the place, the cause and the way out. A numerical outcome, such as a fit
/// that did not converge, is a status in the result instead.
class TAILGP_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The data, the model or an option cannot be used as given.
class TAILGP_API InputError : public Error {
 public:
  using Error::Error;
};

/// The GPU is missing, or a CUDA call failed. The CPU backend still works.
class TAILGP_API DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace tailgp
