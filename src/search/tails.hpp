#pragma once

#include "model/structure.hpp"

namespace tailgp {

/// The law of the latent precision r, at the shapes in a theta.
struct Tails {
  double mean;
  double dispersion;  ///< E[r] E[1 / r] - 1, which is 0 for the normal law
};

Tails tails_of(const Structure& structure, const Theta& theta);

}  // namespace tailgp
