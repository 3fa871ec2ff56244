#pragma once

namespace tailgp {

constexpr int kMostShapes = 2;

/// All that a family needs to know of its shapes and a subject's size. The host computes it, once for each size.
struct FamilyConstants {
  int family = 0;  ///< an index into the variant Family
  double size = 0;
  double shapes[kMostShapes] = {};
  double derived[6] = {};  ///< the family's own: logarithms, values of the gamma function and its derivatives
};

/// What a subject's distance d says of its latent precision r. The subject adds log g(d) - log|Sigma| / 2 to the
/// log-likelihood.
struct Posterior {
  double log_generator = 0;        ///< log g(d), with all constants
  double weight = 1;               ///< u = E[r | y] = -2 dlog g / dd
  double score[kMostShapes] = {};  ///< dlog g / dshape

  // The second order, on request.
  double weight_variance = 0;                ///< Var[r | y] = -2 du / dd
  double weight_by_shape[kMostShapes] = {};  ///< du / dshape
  double curvature[kMostShapes + 1] = {};    ///< minus the Hessian of log g in the shapes, as a lower triangle
};

/// The expectations in the information matrix of one subject, with s_j = dlog g / dshape_j.
struct InformationConstants {
  double d_g = 0;                       ///< E[u^2 d] / 4
  double f_g = 0;                       ///< E[u^2 d^2] / 4
  double cross[kMostShapes] = {};       ///< E[u d s_j] / (2 n)
  double shapes[kMostShapes + 1] = {};  ///< E[s_j s_k], as a lower triangle
};

}  // namespace tailgp
