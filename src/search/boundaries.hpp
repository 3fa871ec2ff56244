#pragma once

#include "search/climb.hpp"
#include "search/search.hpp"

namespace tailgp {

/// Fills in what an optimum, whose theta is set, says of boundaries, the noise's floor, the tails and the rank of D.
void mark_boundaries(const Space& space, const Climb& climb, Optimum& optimum);

}  // namespace tailgp
