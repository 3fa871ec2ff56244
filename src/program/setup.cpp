#include "program/setup.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "program/blas_threads.hpp"
#include "tailgp/error.hpp"

namespace tailgp::program {

Context make_context(const ContextOptions& options) {
  if (options.threads > 0) set_blas_threads(options.threads);
  try {
    return Context(options);
  } catch (const DeviceError& error) {
    throw InputError(error.what());  // asking for a backend that is not there is bad usage
  }
}

void check_output_path(const std::string& out, const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  if (out.empty()) return;
  std::error_code absent;
  if (fs::is_directory(out, absent)) throw InputError(fmt::format("--out {} is a folder. Name a file in it.", out));
  if (const fs::path folder = fs::path(out).parent_path(); !folder.empty() && !fs::is_directory(folder, absent)) {
    throw InputError(fmt::format("--out {}: there is no folder {}.", out, folder.string()));
  }
  for (const std::string& input : inputs) {
    if (fs::equivalent(out, input == "-" ? "/dev/stdin" : input, absent)) {
      throw InputError(fmt::format("--out {} would replace an input. Name another file.", out));
    }
  }
}

}  // namespace tailgp::program
