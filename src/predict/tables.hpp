#pragma once

#include <span>
#include <string>

#include "tailgp/table.hpp"

namespace tailgp {

/// The table itself or, with several outputs, each of its rows once for each, and an `output` column.
Table by_output(const Table& table, std::span<const std::string> outputs);

}  // namespace tailgp
