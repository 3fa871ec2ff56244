#pragma once

namespace tailgp {

/// How much a pass computes. Times are relative to Depth::gradient, for the dense solver.
enum class Depth {
  value,          ///< the log-likelihood, the log-determinant and the distance: 0.4
  least_squares,  ///< also beta's gradient and its block of the curvature: 0.5
  gradient,       ///< the log-likelihood and its whole gradient: 1
  curvature,      ///< also a second-order model for the optimiser: 1.3
  information,    ///< the gradient, the expected information and the scores' outer products: about 4
};

}  // namespace tailgp
