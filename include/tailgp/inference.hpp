#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "tailgp/export.hpp"

namespace tailgp {

/// Where standard errors come from. Every fit has all three.
enum class Errors {
  expected,       ///< the expected information
  outer_product,  ///< the subjects' scores; needs many more subjects than parameters
  sandwich,       ///< both: right for the mean even if the covariance model is wrong, given many subjects
};

/// "expected", "outer-product" or "sandwich".
TAILGP_API std::string_view name_of(Errors errors);

/// The inverse of name_of. Throws for an unknown name.
TAILGP_API Errors errors_named(std::string_view name);

struct InferenceOptions {
  Errors errors = Errors::expected;
  double level = 0.95;  ///< of the intervals
};

/// What the data say of a number. Only one that is `estimated` has a standard error and an interval.
enum class Standing {
  estimated,
  held,          ///< by the model
  boundary,      ///< at the edge of its range, such as a variance of 0, where the usual interval would mislead
  undetermined,  ///< the likelihood is flat along it
};

/// "estimated", "held", "on the boundary" or "not determined".
TAILGP_API std::string_view name_of(Standing standing);

/// A parameter, or a function of parameters, in the data's own units. Its interval is symmetric on a scale that has no
/// bounds: the logarithm of a positive number, the logit of a share, the inverse tanh of a correlation.
struct Estimate {
  std::string name{};
  double estimate = 0;
  Standing standing = Standing::estimated;
  double se = std::numeric_limits<double>::quiet_NaN();
  double lower = std::numeric_limits<double>::quiet_NaN();
  double upper = std::numeric_limits<double>::quiet_NaN();
};

/// The joint Wald test that all coefficients of one term of the mean are zero.
struct TermTest {
  std::string name{};
  int df = 0;
  double statistic = 0;  ///< chi-squared; NaN if the coefficients are not determined
  double p_value = 0;
};

}  // namespace tailgp
