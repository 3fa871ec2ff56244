#pragma once

#include <vector>

#include "search/residuals.hpp"

namespace tailgp {

/// A few periods between twice `gap` and `span` at which the residuals oscillate along an input, the likeliest first.
/// Subjects need not share a phase.
std::vector<double> likely_periods(const Design& design, const Residuals& residuals, int input, double gap,
                                   double span);

}  // namespace tailgp
