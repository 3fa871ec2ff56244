#include "tailgp/compare.hpp"

#include <iostream>

#include "program/commands.hpp"

namespace tailgp::program {

Exit run(const CompareCommand& command) {
  std::vector<Fit> fits;
  fits.reserve(command.models.size());
  for (const std::string& path : command.models) fits.push_back(load_fit(path));
  write_csv(compare(fits, command.models), std::cout);
  return Exit::success;
}

}  // namespace tailgp::program
