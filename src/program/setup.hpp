#pragma once

#include <string>
#include <vector>

#include "tailgp/context.hpp"

namespace tailgp::program {

/// Also gives OpenBLAS the same number of threads, which the library leaves to its host.
Context make_context(const ContextOptions& options);

/// Refuses, before any long work, an --out that has no folder to go in or that would replace one of the inputs.
void check_output_path(const std::string& out, const std::vector<std::string>& inputs);

}  // namespace tailgp::program
