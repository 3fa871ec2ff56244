// The half of each family that runs on every target: the law of r given a subject's size n and distance d. The host's
// half, in definitions.cpp, fills in the constants that are named here.
#pragma once

#include "family/incomplete_gamma.hpp"
#include "family/posterior.hpp"
#include "math/random.hpp"

namespace tailgp {
namespace generators {

struct Normal {
  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior posterior(const FamilyConstants& c, double d) {
    return {-0.5 * math::fma(c.size, math::kLog2Pi, d)};
  }
  TAILGP_INLINE static double inverse_weight(const FamilyConstants& /*c*/, double /*d*/) { return 1; }
  TAILGP_INLINE static double draw(const FamilyConstants& /*c*/, double /*d*/, math::RandomSequence /*random*/) {
    return 1;
  }
};

/// r | d is Gamma((nu + n) / 2, rate (nu + d) / 2).
struct StudentT {
  /// log g(0), 1 / nu, log(1 + n / nu), and the score and the curvature at d = n.
  enum Derived { kLogPeak, kInverseNu, kLogGrowth, kScore, kCurvature };

  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior posterior(const FamilyConstants& c, double d) {
    const double nu = c.shapes[0];
    const double inverse = 1 / (nu + d);
    const double growth = math::log1p(d * c.derived[kInverseNu]);
    const double w = (c.size - d) * inverse;  // u - 1
    // log(1 + w) - w. Near the normal limit, the series keeps its digits.
    const double series = math::polynomial(w, -1. / 2, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7, -1. / 8, 1. / 9, -0.1);
    const double bend = math::abs(w) < 1. / 32 ? w * w * series : c.derived[kLogGrowth] - growth - w;
    Posterior p{math::fma(-0.5 * (nu + c.size), growth, c.derived[kLogPeak]),
                (nu + c.size) * inverse,
                {math::fma(0.5, bend, c.derived[kScore])}};
    if constexpr (kSecondOrder) {
      p.weight_variance = 2 * p.weight * inverse;
      p.weight_by_shape[0] = -w * inverse;
      p.curvature[0] = c.derived[kCurvature] - 0.5 * w * w / (nu + c.size);
    }
    return p;
  }

  TAILGP_INLINE static double inverse_weight(const FamilyConstants& c, double d) {
    const double freedom = c.shapes[0] + c.size;
    return freedom > 2 ? (c.shapes[0] + d) / (freedom - 2) : d + math::kInfinity;
  }

  TAILGP_INLINE static double draw(const FamilyConstants& c, double d, math::RandomSequence random) {
    return 2 * random.gamma(0.5 * (c.shapes[0] + c.size)) / (c.shapes[0] + d);
  }
};

/// r | d is Gamma(a, rate x) cut off at 1, with a = nu + n / 2 and x = d / 2.
struct Slash {
  /// log g(0), 1 / a, the score at d = 0, log(Gamma(a + 1) (e / a)^a), digamma(a) - log a, and trigamma(a).
  enum Derived { kLogPeak, kInverseA, kScore, kLogStirling, kDigamma, kTrigamma };

  TAILGP_INLINE static double a_of(const FamilyConstants& c) { return math::fma(0.5, c.size, c.shapes[0]); }

  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior posterior(const FamilyConstants& c, double d) {
    const double x = 0.5 * d;
    // Beyond about a + 33 + 8 sqrt(a), the part of the gamma law that is cut off is below the rounding error.
    const double excess = x - a_of(c) - 33;
    return excess > 0 && excess * excess > 66 * a_of(c) ? far_out<kSecondOrder>(c, x) : close_in<kSecondOrder>(c, x);
  }

  TAILGP_INLINE static double inverse_weight(const FamilyConstants& c, double d) {
    const double a = a_of(c);
    return a > 1 ? math::fma(0.5 * d, 1 - posterior<false>(c, d).weight, a) / (a - 1) : d + math::kInfinity;
  }

  /// Either proposal is accepted at least about a third of the time.
  TAILGP_INLINE static double draw(const FamilyConstants& c, double d, math::RandomSequence random) {
    const double a = a_of(c);
    const double x = 0.5 * d;
    while (a - x > 0.5 * a / math::sqrt(a + 1)) {
      const double depth = random.exponential() / (a - x);  // -log r, from the tangent to its log density at 0
      const double r = math::decay(depth);
      if (random.exponential() >= x * (r - 1 + depth)) return r;
    }
    while (true) {
      const double r = random.gamma(a) / x;
      if (!(r > 1)) return r;
    }
  }

 private:
  /// g(d) = g(0) exp(-x) S, with S the series.
  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior close_in(const FamilyConstants& c, double x) {
    const double a = a_of(c);
    const math::GammaSeries series = math::gamma_series(a, x);
    const double sum = math::fma(x, series.value, 1.0);
    const double inverse = 1 / sum;
    const double slope = x * series.first * inverse;
    Posterior p{(c.derived[kLogPeak] - x) + math::log(sum), a * series.value * inverse, {c.derived[kScore] + slope}};
    if constexpr (kSecondOrder) {
      p.weight_variance = math::at_least(a * (a + 1) * series.rest * inverse - p.weight * p.weight, 0);
      p.weight_by_shape[0] = math::fma(a * series.first, inverse, series.value) * inverse;
      p.curvature[0] = c.derived[kScore] * (c.derived[kScore] + 2 * c.derived[kInverseA]) + slope * slope -
                       x * series.second * inverse;
    }
    return p;
  }

  /// The whole gamma law.
  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior far_out(const FamilyConstants& c, double x) {
    const double a = a_of(c);
    const double inverse_x = 1 / x;
    const double inverse_nu = c.derived[kScore] + c.derived[kInverseA];
    const double log_ratio = math::log(x * c.derived[kInverseA]);
    Posterior p{c.derived[kLogPeak] + c.derived[kLogStirling] - math::fma(a, log_ratio, a),
                a * inverse_x,
                {inverse_nu + (c.derived[kDigamma] - log_ratio)}};
    if constexpr (kSecondOrder) {
      p.weight_variance = p.weight * inverse_x;
      p.weight_by_shape[0] = inverse_x;
      p.curvature[0] = inverse_nu * inverse_nu - c.derived[kTrigamma];
    }
    return p;
  }
};

/// r | d is gamma with some probability, and otherwise 1.
struct Contaminated {
  /// The logarithms of the two parts of g(0), their difference, 1 / nu, 1 / (1 - nu), and n / (2 gamma).
  enum Derived { kLogClean, kLogWide, kLogOdds, kInverseNu, kInverseRest, kCentre };

  struct Split {
    double clean, wide;  ///< the probabilities of r = 1 and of r = gamma
    double log_generator;
  };

  TAILGP_INLINE static Split split(const FamilyConstants& c, double d) {
    const double gamma = c.shapes[1];
    const double log_odds = math::fma(0.5 * (1 - gamma), d, c.derived[kLogOdds]);
    const double odds = math::decay(math::abs(log_odds));
    const double larger = 1 / (1 + odds);
    const double both = math::log(1 + odds);
    if (log_odds > 0) return {odds * larger, larger, math::fma(-0.5 * gamma, d, c.derived[kLogWide]) + both};
    return {larger, odds * larger, math::fma(-0.5, d, c.derived[kLogClean]) + both};
  }

  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior posterior(const FamilyConstants& c, double d) {
    const double gamma = c.shapes[1];
    const Split s = split(c, d);
    const double by_gamma = math::fma(-0.5, d, c.derived[kCentre]);  // of the log odds
    Posterior p{s.log_generator,
                math::fma(gamma, s.wide, s.clean),
                {s.wide * c.derived[kInverseNu] - s.clean * c.derived[kInverseRest], s.wide * by_gamma}};
    if constexpr (kSecondOrder) {
      const double by_nu = c.derived[kInverseNu] + c.derived[kInverseRest];
      const double doubt = s.clean * s.wide;
      const double gap = 1 - gamma;
      p.weight_variance = gap * gap * doubt;
      p.weight_by_shape[0] = -gap * doubt * by_nu;
      p.weight_by_shape[1] = s.wide - gap * doubt * by_gamma;
      p.curvature[0] = p.score[0] * p.score[0];
      p.curvature[1] = -doubt * by_nu * by_gamma;
      p.curvature[2] = s.wide * c.derived[kCentre] / gamma - doubt * by_gamma * by_gamma;
    }
    return p;
  }

  TAILGP_INLINE static double inverse_weight(const FamilyConstants& c, double d) {
    const Split s = split(c, d);
    return s.clean + s.wide / c.shapes[1];
  }

  TAILGP_INLINE static double draw(const FamilyConstants& c, double d, math::RandomSequence random) {
    return random.uniform() < split(c, d).wide ? c.shapes[1] : 1;
  }
};

/// Chooses by FamilyConstants::family, without a lambda, which might be left out of line.
template <class... Families>
struct List {
  template <bool kSecondOrder>
  TAILGP_INLINE static Posterior posterior(const FamilyConstants& c, double d) {
    Posterior result;
    int index = 0;
    (void)((index++ == c.family && (result = Families::template posterior<kSecondOrder>(c, d), true)) || ...);
    return result;
  }

  TAILGP_INLINE static double inverse_weight(const FamilyConstants& c, double d) {
    double result = 0;
    int index = 0;
    (void)((index++ == c.family && (result = Families::inverse_weight(c, d), true)) || ...);
    return result;
  }

  TAILGP_INLINE static double draw(const FamilyConstants& c, double d, math::RandomSequence random) {
    double result = 0;
    int index = 0;
    (void)((index++ == c.family && (result = Families::draw(c, d, random), true)) || ...);
    return result;
  }
};

/// In the order of the variant Family.
using All = List<Normal, StudentT, Slash, Contaminated>;

}  // namespace generators

/// The first-order results have the same bits with and without the second order.
template <bool kSecondOrder>
TAILGP_INLINE Posterior posterior(const FamilyConstants& constants, double distance) {
  return generators::All::posterior<kSecondOrder>(constants, distance);
}

/// E[1 / r | y], which turns a Gaussian predictive variance into the family's. It may be infinite.
TAILGP_INLINE double inverse_weight(const FamilyConstants& constants, double distance) {
  return generators::All::inverse_weight(constants, distance);
}

/// A draw of r given y. With a size and a distance of 0, that is a draw from the prior. It is independent of
/// math::normal(seed, stream, index) for every index below 2^63.
TAILGP_INLINE double draw_precision(const FamilyConstants& constants, double distance, std::uint64_t seed,
                                    std::uint64_t stream) {
  return generators::All::draw(constants, distance, {seed, stream});
}

}  // namespace tailgp
