#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace tailgp {

/// The gradient of f by central differences, good to about seven digits where the entries of x are of order 1.
template <class F>
std::vector<double> differences(F f, std::vector<double> x) {
  std::vector<double> gradient;
  for (double& entry : x) {
    const double centre = entry, step = 4e-6 * std::max(std::abs(centre), 0.1);
    entry = centre + step;
    const double above = f(x);
    entry = centre - step;
    gradient.push_back((above - f(x)) / (2 * step));
    entry = centre;
  }
  return gradient;
}

}  // namespace tailgp
