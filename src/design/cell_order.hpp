#pragma once

#include "design/prepare.hpp"

namespace tailgp {

class ThreadPool;

/// Sorts each subject's cells by the kernel's inputs, the output, Z, the known error, X and the response. Cells that
/// tie in all of these are the same, so the design no longer depends on the table's order.
void sort_cells(Encoded& encoded, ThreadPool& threads);

}  // namespace tailgp
