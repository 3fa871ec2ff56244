// The benchmark's data. All of it is seeded, so that each backend gets the same.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tailgp/fit.hpp"
#include "tailgp/table.hpp"

namespace tailgp::bench {

enum class Rows { sorted, shuffled, common_grid };

/// Its columns are `id`, the time `t`, and the covariates `x1`, `x2`, ...
struct Cohort {
  std::int64_t subjects = 1;
  std::int64_t least = 1;  ///< rows of a subject
  std::int64_t most = least;
  int covariates = 5;
  double span = 1;  ///< times and covariates are uniform from 0 to this
  Rows rows = Rows::sorted;

  /// With that many times fewer subjects; of a single subject, with fewer rows.
  Cohort divided(std::int64_t divisor) const;
  std::vector<std::int64_t> sizes() const;
  /// "20000 x 10..30"
  std::string describe() const;
};

std::vector<double> uniform_values(std::size_t count, double span, std::uint64_t seed);

Table design_of(const Cohort& cohort);

/// The model at plain parameter values: variances 1, lengthscales 0.2, noise 0.1.
Fit truth_of(const Model& model, const Cohort& cohort);

/// Views of a table's numbers. A column keeps what has been computed from it, and these have nothing kept yet.
Table fresh_view(const Table& table);

}  // namespace tailgp::bench
