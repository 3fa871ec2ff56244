#include "shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "tailgp/error.hpp"

namespace tailgp::cuda {
namespace {

std::string in_toolkit(const std::string& file) { return TAILGP_CUDA_LIBRARY_DIR "/" + file; }

}  // namespace

SharedLibrary::SharedLibrary(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_LAZY)) {
  if (handle_) return;
  const std::string reason = dlerror();
  handle_ = dlopen(in_toolkit(file).c_str(), RTLD_LAZY);
  if (!handle_) {
    throw DeviceError(
        fmt::format("Cannot load {}. Put its folder on LD_LIBRARY_PATH, or use the CPU backend.", reason));
  }
}

bool SharedLibrary::is_loaded(const std::string& file) { return dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD); }

bool SharedLibrary::is_installed(const std::string& file) {
  // Loading takes long, so it is the last resort.
  return access(in_toolkit(file).c_str(), R_OK) == 0 || dlopen(file.c_str(), RTLD_LAZY);
}

void* SharedLibrary::symbol(const char* name) const {
  if (void* address = dlsym(handle_, name)) return address;
  throw DeviceError(fmt::format("The CUDA libraries lack {}. Update them, or use the CPU backend.", name));
}

}  // namespace tailgp::cuda
