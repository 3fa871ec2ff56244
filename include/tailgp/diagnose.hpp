#pragma once

#include "tailgp/each.hpp"
#include "tailgp/noted_table.hpp"

namespace tailgp {

enum class DiagnoseBy {
  /// A row for each subject, in order of first appearance. Its name is followed by:
  ///
  ///     n         its observations; 0, with no other result, if none of its rows can be used
  ///     distance  d = e' Sigma^-1 e
  ///     weight    E[r | y], by which it counts in a fit
  ///     p_value   of d, under the fitted family
  ///     outlier   1 if Holm's test of all subjects rejects it at 5%, and else 0
  ///     p_bulk    of d, under the chi-squared law: is it unlike the bulk?
  subject,
  /// The table's rows, or with several outputs a row for each and an `output` column. Each observation is predicted
  /// from its subject's others, and one that is not used has NaN:
  ///
  ///     estimate, sd  of that prediction
  ///     residual      the observation less the estimate
  ///     standardised  the residual in units of the predictive scale; for the t family, it has a t law
  ///     log_density   of the observation under the predictive law
  observation,
};

struct DiagnoseOptions {
  DiagnoseBy by = DiagnoseBy::subject;
  Context context{};
};

/// How well a Fit or a GroupFits describes these rows, which need not be those that it was fitted to.
TAILGP_API NotedTable diagnose(const SavedModel& model, const Table& table, const DiagnoseOptions& options = {});

}  // namespace tailgp
