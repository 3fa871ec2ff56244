#include "shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <cstring>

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

bool SharedLibrary::is_loaded(const std::string& file) {
  // dlopen could tell too, but it searches the disk each time that the answer is no.
  std::string without_version = file.substr(0, file.rfind('.'));
  const auto matches = [](dl_phdr_info* loaded, std::size_t, void* name) -> int {
    return std::strstr(loaded->dlpi_name, static_cast<const char*>(name)) != nullptr;
  };
  return dl_iterate_phdr(matches, without_version.data()) != 0;
}

bool SharedLibrary::is_installed(const std::string& file) {
  // Loading takes long, so it is the last resort.
  return access(in_toolkit(file).c_str(), R_OK) == 0 || dlopen(file.c_str(), RTLD_LAZY);
}

void* SharedLibrary::symbol(const char* name) const {
  if (void* address = dlsym(handle_, name)) return address;
  throw DeviceError(fmt::format("The CUDA libraries lack {}. Update them, or use the CPU backend.", name));
}

}  // namespace tailgp::cuda
