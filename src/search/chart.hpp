#pragma once

#include <span>
#include <vector>

#include "search/point.hpp"

namespace tailgp {

/// Coordinates around one point, one for each axis, in which bounds are a box and the likelihood's ridges are straight.
///
/// - A variance is linear, so that the ridges on which variances trade against each other are straight.
/// - It also follows its term's lengthscales by the power that keeps the fit best, as in variance / lengthscale^(2 nu).
/// - A or D is W L diag(lambda) L' W', with W its eigenvectors at the centre and L unit lower triangular. So L stays
///   small, and a singular matrix is an ordinary point on a side of the box.
/// - The noise is its excess over the floor.
class Chart {
 public:
  explicit Chart(const Space& space);

  /// Lays the chart around a point, and gives that point's coordinates.
  void centre(const Point& point, std::span<double> x);

  /// Writes the axes' entries of theta, for coordinates x and a multiple of Sigma, and keeps their derivatives.
  void place(std::span<const double> x, double multiple, std::span<double> theta);

  /// The model of a point that was the last to be placed, in these coordinates.
  void pull_back(const Point& point, std::span<const double> x, std::span<double> slope, Matrix& curvature);

  /// The first-order change of the axes' entries, for a step from the point last placed.
  void push_forward(std::span<const double> step, std::span<double> change) const;

  /// The coordinate of a value on an axis that is no part of a matrix.
  static double coordinate(const Space::Axis& axis, double value);

  /// How many of a block's eigenvalues are 0.
  static int nullity(const Space::Block& block, std::span<const double> x);

 private:
  void centre_block(std::size_t index, const Point& point, std::span<double> x);
  void place_block(std::size_t index, std::span<const double> x);
  void multiply(std::size_t axis, double factor);
  void add_bends(std::span<const double> x, std::span<const double> slope, Matrix& curvature) const;

  struct Tilt {
    double power = 0, origin = 0;
  };

  const Space* space_;
  std::vector<Tilt> tilts_;     ///< for each coupling
  std::vector<Matrix> frames_;  ///< W for each block
  std::vector<double> values_;  ///< of the axes
  Matrix jacobian_;             ///< a row for each value
  Matrix scratch_;
};

}  // namespace tailgp
