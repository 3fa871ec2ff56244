#include "program/launch.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "ranks/ranks.hpp"
#include "tailgp/error.hpp"

namespace tailgp::program {
namespace {

constexpr const char* kModule = "libtailgp_mpi_world.so";

detail::Network* shared_world = nullptr;

/// By Open MPI's mpirun, or by a launcher that speaks PMI.
bool launched_with_others() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::strtol(size, nullptr, 10) > 1;
  }
  return false;
}

/// The module lies beside the program in a build folder, and among the libraries in an installation.
detail::Network* start_mpi() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto path = exists(folder / kModule) ? folder / kModule : folder / TAILGP_PROGRAM_TO_LIBRARIES / kModule;
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const start = module != nullptr ? dlsym(module, "tailgp_start_mpi") : nullptr;
  if (start == nullptr) {
    throw InputError(
        fmt::format("This tailgp cannot use MPI ({}). Build it where MPI is installed, or run it alone.", dlerror()));
  }
  return reinterpret_cast<detail::Network* (*)()>(start)();
}

}  // namespace

Launch::Launch(std::span<const char* const> arguments) {
  if (!launched_with_others()) return;
  world_.reset(start_mpi());
  const Ranks ranks(*world_);
  if (!ranks.alone() && ranks.all_equal(std::vector<std::string>(arguments.begin() + 1, arguments.end()))) {
    shared_world = world_.get();
  }
}

Launch::~Launch() { shared_world = nullptr; }

detail::Network* Launch::network() { return shared_world; }

}  // namespace tailgp::program
