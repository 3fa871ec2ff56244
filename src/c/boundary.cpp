#include "c/boundary.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <new>

#include "tailgp/error.hpp"

namespace tailgp::c {
namespace {

/// Of a fixed size, so that keeping a message cannot itself fail.
thread_local char last_error[4096];

tailgp_status keep(tailgp_status status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

}  // namespace

tailgp_status failure() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return keep(TAILGP_INPUT_ERROR, error.what());
  } catch (const DeviceError& error) {
    return keep(TAILGP_DEVICE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return keep(TAILGP_OUT_OF_MEMORY, "The host is out of memory.");
  } catch (const std::exception& error) {
    return keep(TAILGP_OTHER_ERROR, error.what());
  } catch (...) {
    return keep(TAILGP_OTHER_ERROR, "An exception of an unknown type was thrown.");
  }
}

void refuse_null(const char* argument) { throw InputError(fmt::format("NULL was given as {}.", argument)); }

void require_length(const char* argument, std::size_t given, std::size_t wanted) {
  if (given == wanted) return;
  throw InputError(fmt::format("The array has room for {} {}, but there are {}.", given, argument, wanted));
}

void require_index(std::size_t index, std::size_t count) {
  if (index >= count) throw InputError(fmt::format("The index is {}, but there are {}, counted from 0.", index, count));
}

}  // namespace tailgp::c

const char* tailgp_last_error() { return tailgp::c::last_error; }
