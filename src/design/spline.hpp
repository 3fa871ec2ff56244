// Cubic B-splines, as R's bs() has them.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace tailgp {

class Spline {
 public:
  /// The four functions that can differ from 0 at a point.
  struct Values {
    int first = 0;
    std::array<double, 4> values{};
  };

  /// As Basis::knots. There are two more functions than knots.
  explicit Spline(std::span<const double> knots);

  bool covers(double x) const { return x >= knots_.front() && x <= knots_.back(); }

  /// Beyond the knots, each function goes on as its tangent.
  Values at(double x) const;

 private:
  std::vector<double> knots_;  ///< with each end four times
};

/// Moves knots that tie with an end a little inward, as R does from version 4.3 on. Left there, they cost a function.
void move_knots_inside(std::span<double> knots);

}  // namespace tailgp
