#pragma once

#include <vector>

namespace tailgp {

constexpr double kLeastSmoothness = 0.05;
constexpr double kMostSmoothness = 100;

/// What shapes::Matern reads as ShapeArguments::table. Throws for a smoothness outside the range above.
std::vector<double> matern_table(double nu);

}  // namespace tailgp
