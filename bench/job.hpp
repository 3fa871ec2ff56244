#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cohort.hpp"

namespace tailgp::bench {

struct Problem {
  Cohort cohort{};
  Model model{};
  Context context{};
  std::optional<Table> table{};  ///< instead of a draw of the cohort from the model
};

/// Work on one backend. Only run() is timed.
class Job {
 public:
  virtual ~Job() = default;

  /// Restores what a run overwrites.
  virtual void reset() {}
  virtual void run() = 0;
  /// The results of the last run, by which the backends are compared.
  virtual std::vector<double> numbers() const { return {}; }
  /// A rate or an outcome, given the time of a run.
  virtual std::string remark(double /*seconds*/) const { return {}; }
};

using MakeJob = std::unique_ptr<Job>(const Problem&);

namespace jobs {

/// The building blocks, on arrays that are already in the backend's memory, and the vendors' calls to measure them by.
MakeJob covariance, cholesky, weights, cusolver, dgemm;

/// The log-likelihood with its gradient, on resident data.
MakeJob pass;

/// From a table in the host's memory to the result.
MakeJob prepare, fit, fit_from_c, fit_each, errors, diagnose, predict;

/// From a CSV file's text to numbers.
MakeJob csv;

}  // namespace jobs

/// Of work that takes this many operations for each cube of a subject's size.
std::string flop_rate(const Cohort& cohort, double operations_per_cube, double seconds);

}  // namespace tailgp::bench
