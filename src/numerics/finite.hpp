#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace tailgp {

inline bool all_finite(std::span<const double> values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

}  // namespace tailgp
