// The rows of a fit's tables, in the data's own units.
#pragma once

#include <vector>

#include "inference/uncertainty.hpp"

namespace tailgp {

std::vector<Estimate> fixed_estimates(const Uncertainty& uncertainty);

/// NaN in the row and column of a coefficient that is not determined.
Matrix fixed_covariance_of(const Uncertainty& uncertainty);

std::vector<Estimate> covariance_estimates(const Uncertainty& uncertainty);

/// The correlations of A, or nothing with one output.
std::vector<Estimate> output_correlations(const Uncertainty& uncertainty);

std::vector<TermTest> wald_tests(const Uncertainty& uncertainty);

}  // namespace tailgp
