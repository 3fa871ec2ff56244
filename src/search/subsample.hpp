#pragma once

#include <optional>

#include "design/design.hpp"

namespace tailgp {

/// A part of the design on which a pass is several times cheaper and the optima are much the same: fewer subjects, or
/// else clumps of each large subject's cells. Nothing if the design is small. Its likelihood is never the restricted
/// one, for X may have lost rank.
std::optional<Design> subsample_of(const Design& design, Solver solver);

}  // namespace tailgp
