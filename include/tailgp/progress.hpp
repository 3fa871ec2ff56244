#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "tailgp/export.hpp"

namespace tailgp {

/// How the search for the maximum of the likelihood ended.
enum class Status {
  converged,   ///< no small change of the parameters raises the likelihood; some may lie on a boundary
  step_limit,  ///< the likelihood was still rising after the most steps allowed
  stalled,     ///< the slope promises a gain, but no step yields one, as when rounding swamps the likelihood
  cancelled,   ///< by the callback
  failed,      ///< no parameters gave a finite likelihood, or fit_each refused this group's rows
  given,       ///< there was no search: the parameters are the caller's
};

/// The name above, with a space for its underscore.
TAILGP_API std::string_view name_of(Status status);

struct Progress {
  double passes = 0;          ///< over the data so far; with many groups, their mean
  double loglik = 0;          ///< the best so far; NaN before the first full pass, and with many groups
  std::int64_t finished = 0;  ///< groups
  std::int64_t groups = 1;
};

/// Called on the caller's thread after each pass. Returning false cancels the fit.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace tailgp
