#pragma once

#include "math/inline.hpp"

namespace tailgp {

/// A model as a Markov chain along its one input.
///
/// The state is each Matern term's own states, then the random effects, which never change. Derivatives need one more
/// state for each term, and those come last. In psi, term t has its variance at 2 t and its lengthscale at 2 t + 1.
struct StateForm {
  static constexpr int kMostStates = 16;  ///< with those for derivatives

  int terms = 0;
  int random = 0;
  int filtered = 0;                  ///< the states without those for derivatives
  int orders[kMostStates / 2] = {};  ///< nu - 1/2, which is one less than the term's own states

  TAILGP_INLINE int states() const { return filtered + terms; }
  /// Such a model has code of its own, which is several times faster.
  TAILGP_INLINE bool is_one_term() const { return terms == 1 && random == 0; }
};

}  // namespace tailgp
