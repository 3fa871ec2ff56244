#pragma once

#include "design/prepare.hpp"

namespace tailgp {

class ThreadPool;

/// Sets the hashes, while the design still holds the user's X. Each is a sum over cells, so parts of the data add up.
void add_hashes(Prepared& raw, ThreadPool& threads);

}  // namespace tailgp
