#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tailgp/fit.hpp"

namespace tailgp {

/// Which numbers of a kernel with Matern terms mean something. On one bounded domain, denser data pin down only a
/// microergodic parameter, m = variance (sqrt(2 nu) / lengthscale)^(2 nu); independent subjects, or a domain many
/// lengthscales wide, pin down the rest too.
struct Identifiability {
  double smoothness = 0;                 ///< nu of the roughest term whose variance is not 0; the paths are that rough
  std::vector<Estimate> shares{};        ///< each term's part of the kernel's variance, if there are several
  std::vector<Estimate> microergodic{};  ///< m, or with several outputs m A and their correlations
  /// Names of the numbers above and of the kernel's free parameters, by whether this fit determines them.
  std::vector<std::string> interpretable{}, not_interpretable{};
  /// True if a theorem's conditions hold and the fit bears it out: denser data on this domain would not help.
  bool limited_by_domain = false;
  std::vector<std::string> verdict{};  ///< all this in sentences
};

/// Nothing if the kernel has no Matern term.
TAILGP_API std::optional<Identifiability> identifiability(const Fit& fit, const InferenceOptions& options = {});

}  // namespace tailgp
