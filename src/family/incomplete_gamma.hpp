// The series of the incomplete gamma function, with its derivatives by the parameter a.
#pragma once

#include "math/real.hpp"

namespace tailgp::math {

// Four doubles, whatever the target's own width, so that sums keep their order.
#ifdef __CUDACC__
struct Four {
  double at[4];
  TAILGP_INLINE Four(double a, double b, double c, double d) : at{a, b, c, d} {}
  TAILGP_INLINE Four(double all) : at{all, all, all, all} {}
  TAILGP_INLINE double operator[](int j) const { return at[j]; }
};
TAILGP_INLINE Four operator+(Four a, Four b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}; }
TAILGP_INLINE Four operator-(Four a, Four b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]}; }
TAILGP_INLINE Four operator*(Four a, Four b) { return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}; }
TAILGP_INLINE Four operator/(Four a, Four b) { return {a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]}; }
#else
using Four = double __attribute__((vector_size(32)));
#endif

TAILGP_INLINE double total(const Four& a) { return (a[0] + a[2]) + (a[1] + a[3]); }

/// With T(k) = x^k / ((a + 1) ... (a + k)).
struct GammaSeries {
  double value, first, second;  ///< the sum of T(k) / x over k >= 1, and its derivatives by a
  double rest;                  ///< the sum of T(k) / x^2 over k >= 2
};

/// Nearly always enough. A count that is known early lets the processor see the loop's end before the sums are done.
TAILGP_INLINE int expected_rounds(double a, double x) {
  const double slack = at_least(a - x, 0);
  const double terms = sqrt(fma(slack, slack, 60 * x)) + (x - a) + 9;
  return abs(terms) < 1e6 ? static_cast<int>(0.25 * terms) : 0;
}

/// Four chains each take every fourth term, which fills a vector and hides the latency of the divisions.
TAILGP_INLINE GammaSeries gamma_series(double a, double x) {
  const double leading = 1 / (a + 1);
  const Four v = 1.0 / (Four{2, 3, 4, 5} + a);
  const Four ratio = v * x;
  const Four one_back{1, ratio[1], ratio[2], ratio[3]};
  const Four shifted{0, v[0], v[1], v[2]};

  // T(k) / x^2 for k from 2 to 5, and minus the first and plus the second derivative of its logarithm.
  Four term = one_back * Four{1, 1, ratio[1], ratio[2]} * Four{1, 1, 1, ratio[1]} * (leading * v[0]);
  const Four pairs = v + shifted;
  const Four square_pairs = v * v + shifted * shifted;
  Four harmonic = pairs + Four{0, 0, pairs[0], pairs[1]} + leading;
  Four squares = square_pairs + Four{0, 0, square_pairs[0], square_pairs[1]} + leading * leading;

  Four sum = term;
  Four first = term * harmonic;
  Four second = term * (harmonic * harmonic + squares);
  Four middle = Four{0.5, 1.5, 2.5, 3.5} + a;  // of a term's last four factors
  const double x4 = (x * x) * (x * x);
  int rounds = expected_rounds(a, x);
  do {
    middle = middle + 4.0;
    const Four square = middle * middle;
    const Four inverse = 1.0 / ((square - 0.25) * (square - 2.25));
    const Four slope = middle * (4.0 * square - 5.0) * inverse;
    term = term * (x4 * inverse);
    harmonic = harmonic + slope;
    squares = squares + (slope * slope + (5.0 - 12.0 * square) * inverse);
    sum = sum + term;
    first = first + term * harmonic;
    second = second + term * (harmonic * harmonic + squares);
  } while (--rounds > 0 || term[0] > 0x1p-44 * sum[0]);  // false for NaN

  const double rest = total(sum);
  return {fma(x, rest, leading), -fma(x, total(first), leading * leading),
          fma(x, total(second), 2 * leading * leading * leading), rest};
}

}  // namespace tailgp::math
