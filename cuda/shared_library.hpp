#pragma once

#include <string>

namespace tailgp::cuda {

/// One of NVIDIA's libraries, loaded while the program runs, so that it can start on a machine without them. It is
/// never unloaded, since these libraries keep threads and exit handlers.
class SharedLibrary {
 public:
  /// Looks on the loader's path, then in the toolkit that the build used. Throws DeviceError if it is in neither.
  explicit SharedLibrary(const std::string& file);

  static bool is_loaded(const std::string& file);
  static bool is_installed(const std::string& file);

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace tailgp::cuda

/// The function of this name, with the type that its header declares.
#define TAILGP_LOAD(library, name) (library).function<decltype(name)>(#name)
