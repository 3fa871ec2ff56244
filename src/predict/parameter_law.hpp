// The parameters of the parametric bootstrap.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fit/state.hpp"

namespace tailgp {

/// A row of standard normals for each draw. They come in pairs of opposite sign and, if there are enough, are made
/// exactly uncorrelated with unit variance, which removes most of the bootstrap's own noise.
Matrix balanced_normals(int draws, int dimensions, std::uint64_t seed);

/// The estimates' normal law, on a scale without bounds: the logarithm of a positive number, the logit of a share, and
/// for A and D = U diag(v) U' with a unit triangular U, the logarithms of v and the entries of U.
///
/// A relative error s becomes sqrt(log(1 + s^2)) on that scale, as for a log-normal law. That differs little from s
/// for a well determined parameter, and keeps the draws of a barely determined one from spanning dozens of decades.
class ParameterLaw {
 public:
  /// `covariance` is that of theta. The state must outlive this.
  ParameterLaw(const FitState& state, const Matrix& covariance);

  /// From a standard normal for each entry of theta.
  Theta draw(std::span<const double> normals) const;

 private:
  /// A or D.
  struct Block {
    int first;  ///< in theta
    Matrix unit;
    std::vector<double> pivots;
  };

  void add_block(int first, int size);
  double error_of(int slot) const;
  void scale_row(int slot, double factor);

  const FitState& state_;
  Matrix root_;  ///< from the normals to steps on the unbounded scale
  std::vector<Block> blocks_;
};

}  // namespace tailgp
