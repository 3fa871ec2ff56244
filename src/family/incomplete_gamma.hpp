// Two expansions of the incomplete gamma function, with their derivatives by its parameter a. Each carries a numerator
// and a denominator apart, so that its loop has no division. A NaN ends the loop at once.
#pragma once

#include "math/elementary.hpp"

namespace tailgp::math {

/// A value with its derivatives. Where the second is never read, it is never computed.
struct Jet {
  double value = 0, first = 0, second = 0;

  /// This times a factor whose derivative is 1, plus a constant.
  TAILGP_INLINE Jet times_rising(double factor, double addend) const {
    return {fma(value, factor, addend), fma(first, factor, value), fma(second, factor, first + first)};
  }
  TAILGP_INLINE Jet times_rising(double factor) const {
    return {value * factor, fma(first, factor, value), fma(second, factor, first + first)};
  }
  TAILGP_INLINE Jet times(double factor) const { return {value * factor, first * factor, second * factor}; }
  TAILGP_INLINE Jet times_plus(double factor, Jet addend) const {
    return {fma(value, factor, addend.value), fma(first, factor, addend.first), fma(second, factor, addend.second)};
  }
  TAILGP_INLINE Jet over(Jet divisor) const {
    const double inverse = 1 / divisor.value;
    const double ratio = value * inverse;
    const double slope = fma(-ratio, divisor.first, first) * inverse;
    return {ratio, slope, fma(-2 * slope, divisor.first, fma(-ratio, divisor.second, second)) * inverse};
  }
};

struct GammaSeries {
  Jet from_first;      ///< the terms with k >= 1, over x / a
  double from_second;  ///< the terms with k >= 2, over x^2 / (a (a + 1))
};

/// The sum over k of x^k / ((a + 1) ... (a + k)), for x up to about a. The derivatives hold the divisor x / a fixed.
TAILGP_INLINE GammaSeries gamma_series(double inverse_a, double x) {
  const double ratio = x * inverse_a;
  double k = 2;
  double power = 1;
  Jet sum{1};
  Jet product{fma(k, inverse_a, 1.0), 1};
  do {
    TAILGP_UNROLL
    for (int step = 0; step < 4; ++step) {
      k += 1;
      power *= ratio;
      const double factor = fma(k, inverse_a, 1.0);
      sum = sum.times_rising(factor, power);
      product = product.times_rising(factor);
    }
  } while (power > 0x1p-45 * sum.value);
  const Jet series = sum.times_plus(ratio, product).over(product.times_rising(1 + inverse_a));
  return {{series.value, series.first * inverse_a, series.second * inverse_a * inverse_a}, sum.value / product.value};
}

/// The integral of r^(a - 1) exp(x - x r) over r > 1, by Legendre's continued fraction, for x above a. Its error times
/// `weight` is near the rounding error of 1.
TAILGP_INLINE Jet gamma_fraction(double a, double x, double weight) {
  // Derivatives are by -a until the end.
  struct Recurrence {
    Jet last, before;
    TAILGP_INLINE void advance(double diagonal, double k, double k_minus_a) {
      const Jet next = before.times_rising(k_minus_a).times_plus(-k, last.times_rising(diagonal));
      before = last;
      last = next;
    }
    TAILGP_INLINE void shrink(double factor) { *this = {last.times(factor), before.times(factor)}; }
  };
  double diagonal = (x - a) + 1;
  Recurrence top{{1}, {}};
  Recurrence bottom{{diagonal, 1}, {1}};
  double change = weight * 0x1p48;
  for (double k = 1; change > bottom.last.value * bottom.before.value; k += 1) {
    diagonal += 2;
    top.advance(diagonal, k, k - a);
    bottom.advance(diagonal, k, k - a);
    change *= k * (abs(k - a) + 0.5);  // at a whole a the fraction ends, but its derivatives go on
    if (bottom.last.value > 0x1p300) {
      top.shrink(0x1p-300);
      bottom.shrink(0x1p-300);
      change *= 0x1p-600;
    }
  }
  const Jet fraction = top.last.over(bottom.last);
  return {fraction.value, -fraction.first, fraction.second};
}

}  // namespace tailgp::math
