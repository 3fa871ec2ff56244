#pragma once

#include <string>

#include "tailgp/error.hpp"

namespace tailgp {

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace tailgp
