#include <fmt/core.h>

#include <iostream>

#include "program/commands.hpp"

namespace tailgp::program {

Exit run(const InfoCommand&) {
  std::cout << "tailgp " TAILGP_VERSION "\n";
  for (const BackendInfo& backend : backends()) {
    std::cout << fmt::format("{:6}{:13}{}\n", backend.name, backend.available ? "available" : "unavailable",
                             backend.description);
  }
  return Exit::success;
}

}  // namespace tailgp::program
