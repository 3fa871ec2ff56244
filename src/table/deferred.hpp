#pragma once

#include <functional>

#include "table/cells.hpp"

namespace tailgp::detail {

/// Cells that `fetch` brings from elsewhere, such as a GPU, once and only if they are used. It gets the context of
/// that first use.
std::shared_ptr<const Cells> deferred_cells(std::int64_t size, std::function<Column(const Context&)> fetch);

}  // namespace tailgp::detail
