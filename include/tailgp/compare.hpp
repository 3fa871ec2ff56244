#pragma once

#include <string>
#include <vector>

#include "tailgp/fit.hpp"

namespace tailgp {

/// Ranks fits of the same observations, the least AIC first. The table has the columns
///
///     model, status, parameters, loglik, aic, bic, delta_aic, delta_bic, against, lr_statistic, lr_df, p_value
///
/// The last four are a likelihood-ratio test `against` the largest other model that differs only in having a mean
/// nested in this one's, and are empty without one. `names` label the fits; by default they are numbered from 1.
///
/// Throws InputError for likelihoods that cannot be compared: of another response or other rows, ML with REML, REML
/// with different means, and Vecchia's approximation with an exact likelihood or with another number of neighbours.
TAILGP_API Table compare(const std::vector<Fit>& fits, const std::vector<std::string>& names = {});

}  // namespace tailgp
