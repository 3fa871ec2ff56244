// The host's half of each family. A new one is a definition here and a line in the list at the end.
#include <algorithm>
#include <cmath>

#include "family/definition.hpp"
#include "family/distributions.hpp"
#include "family/generators.hpp"

namespace tailgp {
namespace {

constexpr FamilyShape kTailIndex{"nu", FamilyShape::Link::log, 0.05, 1e8, 1e8};

double normal_log_peak(const FamilyConstants& c) { return -0.5 * c.size * math::kLog2Pi; }

struct NormalDefinition {
  static constexpr bool kDistanceOnlyScales = true;
  static FamilyTraits traits() { return {"normal", {}, {{0, 0}}}; }

  static void derive(FamilyConstants& /*c*/) {}
  static InformationConstants information(const FamilyConstants& c) { return {c.size / 4, c.size * (c.size + 2) / 4}; }
  static double distance_tail(const FamilyConstants& c, double d) { return chi_squared_tail(d, c.size); }
  static double predictive_tail(const FamilyConstants& /*c*/, const TailQuery& query) { return normal_cdf(-query.z); }
};

/// Its gamma functions are written with Stirling's remainder, so that nothing cancels as nu grows.
struct StudentTDefinition : generators::StudentT {
  static constexpr bool kDistanceOnlyScales = true;
  static FamilyTraits traits() { return {"t", {kTailIndex}, {{6, 0}, {2.5, 0}, {30, 0}}}; }

  static void derive(FamilyConstants& c) {
    const double nu = c.shapes[0];
    const double n = c.size;
    const double product = nu * (nu + n);
    const StirlingRemainder prior = stirling_remainder(nu / 2);
    const StirlingRemainder after = stirling_remainder((nu + n) / 2);
    const double growth = std::log1p(n / nu);
    c.derived[kLogPeak] = normal_log_peak(c) + 0.5 * ((nu + n - 1) * growth - n) + (after.value - prior.value);
    c.derived[kInverseNu] = 1 / nu;
    c.derived[kLogGrowth] = growth;
    c.derived[kScore] = 0.5 * (n / product + (after.first - prior.first));
    c.derived[kCurvature] = 0.5 * n * (2 * nu + n) / (product * product) + 0.25 * (prior.second - after.second);
  }

  static InformationConstants information(const FamilyConstants& c) {
    const double nu = c.shapes[0];
    const double n = c.size;
    const double m = nu + n;
    const double k = m / (m + 2);
    const double remainders = stirling_remainder(nu / 2).second - stirling_remainder(m / 2).second;
    const double leading = n * (n * m + 2 * (nu + m)) / (2 * nu * nu * m * m * (m + 2));
    return {k * n / 4, k * n * (n + 2) / 4, {-1 / (m * (m + 2))}, {leading + remainders / 4}};
  }

  static double distance_tail(const FamilyConstants& c, double d) {
    return fisher_tail(d / c.size, c.size, c.shapes[0]);
  }

  static double predictive_tail(const FamilyConstants& c, const TailQuery& query) {
    const double freedom = c.shapes[0] + c.size;
    return student_tail(query.z * std::sqrt(freedom / (c.shapes[0] + query.distance)), freedom);
  }
};

struct SlashDefinition : generators::Slash {
  static constexpr bool kDistanceOnlyScales = false;
  static FamilyTraits traits() { return {"slash", {kTailIndex}, {{2, 0}, {0.8, 0}, {10, 0}}}; }

  static void derive(FamilyConstants& c) {
    const double nu = c.shapes[0];
    const double a = a_of(c);
    const StirlingRemainder remainder = stirling_remainder(a);
    c.derived[kLogPeak] = normal_log_peak(c) - std::log1p(0.5 * c.size / nu);
    c.derived[kInverseA] = 1 / a;
    c.derived[kScore] = 0.5 * c.size / (nu * a);
    c.derived[kLogStirling] = remainder.value + 0.5 * (math::kLog2Pi + std::log(a));
    c.derived[kDigamma] = remainder.first - 0.5 / a;
    c.derived[kTrigamma] = remainder.second + (1 + 0.5 / a) / a;
  }

  static InformationConstants information(const FamilyConstants& c) {
    InformationConstants sum;
    add_expectations(c, c, 1, 1, sum);
    return sum;
  }

  /// By parts, it is the chi-squared tail plus d / nu times the density of d.
  static double distance_tail(const FamilyConstants& c, double d) {
    const double half = c.size / 2;
    const double log_mass = host_posterior(c, d).log_generator + half * std::log(math::kPi * d) - log_gamma(half);
    return std::min(chi_squared_tail(d, c.size) + std::exp(log_mass) / c.shapes[0], 1.0);
  }

  /// By parts, and with the series of the incomplete gamma function, the tail is the normal's plus z / (2 a) times the
  /// sum over k of x^k / ((a + 1) ... (a + k)) E[r^(k + 1/2) phi(z sqrt r)]. The terms are positive, and their
  /// recurrence damps its rounding errors.
  static double predictive_tail(const FamilyConstants& c, const TailQuery& query) {
    const double a = a_of(c);
    const double x = query.distance / 2;
    const double log_edge = std::log(a) + c.derived[kLogPeak] - x - query.log_generator;  // r's density at 1
    if (x > a && log_edge < -36) return student_tail(query.z * std::sqrt(a / x), 2 * a);

    const double half_square = query.z * query.z / 2;
    const double edge = std::exp(log_edge - half_square - 0.5 * math::kLog2Pi);
    const double damping = x > 0 ? x / (x + half_square) : 0;
    double term = query.density;
    double sum = term;
    double coefficient = 1;
    double coefficients = 1;
    for (double b = a + 1; term > 0x1p-52 * sum && coefficient > 0x1p-52 * coefficients; b += 1) {
      const double inverse = 1 / b;
      term = (damping * inverse * (b - 0.5)) * term - damping * inverse * coefficient * edge;
      sum += term;
      coefficient *= x * inverse;
      coefficients += coefficient;
    }
    return normal_cdf(-query.z) + query.z / (2 * a) * sum;
  }
};

struct ContaminatedDefinition : generators::Contaminated {
  static constexpr bool kDistanceOnlyScales = false;
  static FamilyTraits traits() {
    constexpr double kEdge = 1e-8;
    return {"contaminated",
            {{"nu", FamilyShape::Link::logit, kEdge, 1 - kEdge, kEdge},
             {"gamma", FamilyShape::Link::logit, kEdge * kEdge, 1 - kEdge, 1 - kEdge}},
            {{0.15, 0.25}, {0.03, 0.05}, {0.5, 0.3}, {0.85, 0.1}}};
  }

  static void derive(FamilyConstants& c) {
    const auto [nu, gamma] = c.shapes;
    const double clean = std::log1p(-nu);
    const double wide = std::log(nu) + 0.5 * c.size * std::log(gamma);
    c.derived[kLogClean] = normal_log_peak(c) + clean;
    c.derived[kLogWide] = normal_log_peak(c) + wide;
    c.derived[kLogOdds] = wide - clean;
    c.derived[kInverseNu] = 1 / nu;
    c.derived[kInverseRest] = 1 / (1 - nu);
    c.derived[kCentre] = 0.5 * c.size / gamma;
  }

  static InformationConstants information(const FamilyConstants& c) {
    const auto [nu, gamma] = c.shapes;
    const FamilyConstants normal{.size = c.size};
    InformationConstants sum;
    add_expectations(c, normal, 1, 1 - nu, sum);
    add_expectations(c, normal, 1 / gamma, nu, sum);
    return sum;
  }

  static double distance_tail(const FamilyConstants& c, double d) {
    const auto [nu, gamma] = c.shapes;
    return nu * chi_squared_tail(gamma * d, c.size) + (1 - nu) * chi_squared_tail(d, c.size);
  }

  static double predictive_tail(const FamilyConstants& c, const TailQuery& query) {
    const Split s = split(c, query.distance);
    return s.clean * normal_cdf(-query.z) + s.wide * normal_cdf(-query.z * std::sqrt(c.shapes[1]));
  }
};

template <class D>
FamilyDefinition define(const Family& kind) {
  return {kind, D::traits(), D::kDistanceOnlyScales, D::derive, D::information, D::distance_tail, D::predictive_tail};
}

}  // namespace

std::span<const FamilyDefinition> family_definitions() {
  static const std::array<FamilyDefinition, std::variant_size_v<Family>> definitions{
      define<NormalDefinition>(Normal{}),
      define<StudentTDefinition>(StudentT{}),
      define<SlashDefinition>(Slash{}),
      define<ContaminatedDefinition>(Contaminated{}),
  };
  return definitions;
}

}  // namespace tailgp
