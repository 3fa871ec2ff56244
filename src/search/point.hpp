#pragma once

#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "search/space.hpp"

namespace tailgp {

/// A theta with the quadratic model of the likelihood around it, by the plain entries on the axes. Beta is eliminated:
/// the model supposes that it follows the other entries to its best value.
class Point {
 public:
  explicit Point(const Space& space);

  /// Takes the result of a pass of Depth::curvature at `theta`, and then moves to the best multiple of Sigma if that is
  /// free. False if the likelihood is not finite there, or Sigma was far too small.
  bool read(const Totals& totals);

  /// The distance was so large that taking it out of the log-likelihood has left too few digits.
  bool is_far_too_small() const { return multiple > 1e5; }

  /// Takes the result of a cheaper pass, and moves beta and the multiple of Sigma as far as that allows.
  void read_screening(const Totals& totals);

  /// Adds to `beta` this share of its own Newton step, and its answer to a change of the axes' entries.
  void move_beta(double share, std::span<const double> change, std::span<double> beta);

  Theta theta;
  double loglik = 0;
  double multiple = 1;   ///< by which reading has multiplied Sigma
  double beta_gain = 0;  ///< what beta's own Newton step promises
  std::vector<double> gradient;
  Matrix curvature;

 private:
  bool factor_beta(const Totals& totals);
  void rescale(double distance);
  void correct_for_multiple();

  const Space* space_;
  Matrix beta_factor_;              ///< L, with L L' the curvature in beta
  std::vector<double> beta_slope_;  ///< L^-1 times beta's gradient
  Matrix beta_cross_;               ///< for each axis, L^-1 times its curvature with beta
  std::vector<double> beta_step_;
};

}  // namespace tailgp
