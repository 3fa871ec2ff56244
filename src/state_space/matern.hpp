// A Matern term of smoothness order + 1/2 as a cascade: in units of the lengthscale over sqrt(2 nu), each state decays
// at rate 1 and is fed by the next, white noise feeds state `order`, and state 0 is the curve. In this basis, all that
// happens across a gap is a sum of positive terms, so nothing cancels however short the gap is.
#pragma once

#include "math/elementary.hpp"

namespace tailgp::matern {

TAILGP_INLINE double factorial(int n) {
  constexpr double kValues[] = {1, 1, 2, 6, 24, 120, 720};
  return kValues[n];
}

/// What is worth keeping of a gap. P is the regularised lower incomplete gamma function.
template <class R>
struct Gap {
  R length;
  R decay;  ///< exp(-length)
  R tail;   ///< P(2 order + 3, 2 length)
};

/// The first probabilities of a Poisson count of mean 2 length.
template <class R, int kCount>
TAILGP_INLINE void poisson(R (&terms)[kCount], R length, R decay) {
  terms[0] = decay * decay;
  TAILGP_UNROLL
  for (int k = 1; k < kCount; ++k) terms[k] = terms[k - 1] * (length * (2.0 / k));
}

/// `lengthscales` may be infinite.
template <int kOrder, class R>
TAILGP_INLINE Gap<R> gap_of(R lengthscales) {
  constexpr int kShape = 2 * kOrder + 3;
  constexpr int kTerms = kShape + 13;
  const R length = math::at_most(lengthscales * math::sqrt(2.0 * kOrder + 1), 500 * math::kLog2);
  const R decay = math::decay(length);
  R terms[kShape + 1];
  poisson(terms, length, decay);
  R head = terms[0];
  TAILGP_UNROLL
  for (int k = 1; k < kShape; ++k) head += terms[k];

  // Where 1 - head would lose more than two digits, the tail's own series takes over.
  double coefficients[kTerms] = {1};
  TAILGP_UNROLL
  for (int k = 1; k < kTerms; ++k) coefficients[k] = coefficients[k - 1] * 2 / (kShape + k);
  const R square = length * length;
  R even{};
  R odd{};
  TAILGP_UNROLL
  for (int k = kTerms - 2; k >= 0; k -= 2) {
    even = math::fma(even, square, math::splat<R>(coefficients[k]));
    odd = math::fma(odd, square, math::splat<R>(coefficients[k + 1]));
  }
  return {length, decay, length < kShape / 6.0 ? terms[kShape] * math::fma(odd, length, even) : 1.0 - head};
}

/// A across a gap. Its entry (a, a + k) is exp(-length) length^k / k!.
template <class R, int kStates>
struct Transition {
  R diagonals[kStates];

  TAILGP_INLINE explicit Transition(const Gap<R>& gap) : diagonals{gap.decay} {
    TAILGP_UNROLL
    for (int k = 1; k < kStates; ++k) diagonals[k] = diagonals[k - 1] * (gap.length * (1.0 / k));
  }
};

/// Q: the covariance that a term of variance 1 gains across a gap.
///
/// The kernel's derivative by the logarithm of its lengthscale is 2 nu (smoother - own), where the smoother kernel has
/// the next order and the same rate. With one more state, every derivative of Sigma thus changes Q and leaves A alone.
template <class R, int kOrder>
class Disturbance {
 public:
  static constexpr double kTwiceNu = 2 * kOrder + 1;

  TAILGP_INLINE explicit Disturbance(const Gap<R>& gap) {
    R terms[kCount];
    poisson(terms, gap.length, gap.decay);
    gammas_[kCount - 1] = gap.tail;
    TAILGP_UNROLL
    for (int k = kCount - 1; k > 0; --k) gammas_[k - 1] = gammas_[k] + terms[k];
  }

  /// For states up to kOrder.
  TAILGP_INLINE R own(int a, int b) const { return entry(kOrder, a, b); }
  /// For states up to kOrder + 1.
  TAILGP_INLINE R smoother(int a, int b) const { return entry(kOrder + 1, a, b); }

 private:
  static constexpr int kCount = 2 * kOrder + 3;

  TAILGP_INLINE R entry(int order, int a, int b) const {
    const int power = 2 * order - a - b;
    const double above = factorial(power) * factorial(order) * factorial(order) * (1 << (a + b));
    return gammas_[power] * (above / (factorial(order - a) * factorial(order - b) * factorial(2 * order)));
  }

  R gammas_[kCount];  ///< P(k + 1, 2 length)
};

}  // namespace tailgp::matern
