#pragma once

#include <string>
#include <vector>

#include "tailgp/table.hpp"

namespace tailgp {

/// A table of results, and what its reader should know.
struct NotedTable : Table {
  std::vector<std::string> notes{};  ///< in sentences
};

}  // namespace tailgp
