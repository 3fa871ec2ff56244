// Seeded data with a known truth, for the tests of whole fits.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "tailgp/inference.hpp"
#include "tailgp/table.hpp"

namespace tailgp {

/// The columns id, t, arm and y of subjects with six irregular visits:
///
///     y = 1 + 0.5 t + 0.3 [arm is b] + (b0 + b1 t + noise) / sqrt(r),   D = [1 0.1; 0.1 0.25],   noise variance 0.5
///
/// r is 1, or with an even `nu` that of Student's t.
Table growth_study(int subjects, std::uint64_t seed, int nu = 0);

/// The columns id, x, y and y2: `subjects` paths at `points` even steps from 0 to `span`, with this covariance at a lag
/// and this noise. y2 is a second output, whose process has the given correlation with that of y.
Table path_study(int subjects, int points, double span, const std::function<double(double)>& kernel, double noise,
                 std::uint64_t seed, double correlation = 0);

/// The table with f applied to one column, under the name `to`.
Table with_column(const Table& table, const std::string& from, const std::string& to,
                  const std::function<double(double)>& f);

/// Throws unless one has this name.
Estimate named(const std::vector<Estimate>& estimates, std::string_view name);

}  // namespace tailgp
