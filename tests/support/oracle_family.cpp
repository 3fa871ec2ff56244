#include "support/oracle_family.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace tailgp::oracle {
namespace {

using Real = long double;
using Shapes = std::array<Real, kMostShapes>;

Shapes widened(std::span<const double> shapes) {
  Shapes wide{};
  std::copy(shapes.begin(), shapes.end(), wide.begin());
  return wide;
}

/// The logarithm of the integral of r^(a-1) exp(-r x) from 0 to 1.
Real log_truncated_gamma(Real a, Real x) {
  if (x > a + 12 * std::sqrt(a) + 60) return std::lgamma(a) - a * std::log(x);
  Real sum = 0, term = 1 / a;
  for (int k = 1; term > 1e-22L * sum; ++k) {
    sum += term;
    term *= x / (a + k);
  }
  return std::log(sum) - x;
}

/// log E[r^(n/2) exp(-r d / 2)]
Real log_mixture(const Family& family, const Shapes& shapes, Real n, Real d) {
  const auto [nu, gamma] = shapes;
  if (std::holds_alternative<StudentT>(family)) {
    return std::lgamma((nu + n) / 2) - std::lgamma(nu / 2) - n / 2 * std::log(nu / 2) -
           (nu + n) / 2 * std::log1p(d / nu);
  }
  if (std::holds_alternative<Slash>(family)) return std::log(nu) + log_truncated_gamma(nu + n / 2, d / 2);
  if (std::holds_alternative<Contaminated>(family)) {
    const Real stray = std::log(nu) + n / 2 * std::log(gamma) - gamma * d / 2;
    const Real clean = std::log1p(-nu) - d / 2;
    return std::max(stray, clean) + std::log1p(std::exp(-std::abs(stray - clean)));
  }
  return -d / 2;
}

Real moment(const Family& family, const Shapes& shapes, Real n, Real d, int power) {
  return std::exp(log_mixture(family, shapes, n + 2 * power, d) - log_mixture(family, shapes, n, d));
}

/// The derivative of f by one shape, from five points.
template <class F>
auto by_shape(std::size_t shape, F f) {
  return [=](const Shapes& shapes) {
    const Real step = shapes[shape] * 3e-4L;
    const auto at = [&](int steps) {
      Shapes moved = shapes;
      moved[shape] += steps * step;
      return f(moved);
    };
    return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step);
  };
}

}  // namespace

std::vector<double> shapes_of(const Family& family) {
  if (const auto* t = std::get_if<StudentT>(&family)) return {t->nu.value()};
  if (const auto* slash = std::get_if<Slash>(&family)) return {slash->nu.value()};
  if (const auto* mixed = std::get_if<Contaminated>(&family)) return {mixed->nu.value(), mixed->gamma.value()};
  return {};
}

double posterior_moment(const Family& family, std::span<const double> shapes, double size, double distance, int power) {
  return moment(family, widened(shapes), size, distance, power);
}

Posterior posterior(const Family& family, std::span<const double> shapes, double size, double distance) {
  const Shapes at = widened(shapes);
  const auto log_g = [&](const Shapes& moved) { return log_mixture(family, moved, size, distance); };
  const auto weight = [&](const Shapes& moved) { return moment(family, moved, size, distance, 1); };

  Posterior result;
  result.log_generator = log_g(at) - size / 2 * std::log(2 * std::numbers::pi_v<Real>);
  result.weight = weight(at);
  result.weight_variance = moment(family, at, size, distance, 2) - weight(at) * weight(at);
  for (std::size_t j = 0; j < shapes.size(); ++j) {
    result.score[j] = by_shape(j, log_g)(at);
    result.weight_by_shape[j] = by_shape(j, weight)(at);
    for (std::size_t k = 0; k <= j; ++k) result.curvature[j + k] = -by_shape(j, by_shape(k, log_g))(at);
  }
  return result;
}

// The trapezoid rule in log d, which reaches far enough for tails as heavy as 1 / d. The contaminated
// family's weight turns ever more sharply as n grows.
InformationConstants information_constants(const Family& family, std::span<const double> shapes, double size) {
  const Shapes at = widened(shapes);
  const Real n = size,
             step = std::min(std::sqrt(2 / n) / 4, std::holds_alternative<Contaminated>(family) ? 1 / (n + 20) : 0.1L);
  const Real first = std::log(n) - 6 - 70 / n;

  InformationConstants sums;
  for (int node = 0; first + node * step < std::log(n) + 40; ++node) {
    const Real d = std::exp(first + node * step);
    const auto log_g = [&](const Shapes& moved) { return log_mixture(family, moved, n, d); };
    const Real mass = step * std::exp(n / 2 * std::log(d / 2) - std::lgamma(n / 2) + log_g(at));
    if (mass < 1e-20L) continue;
    const Real u = moment(family, at, n, d, 1);
    sums.d_g += mass * u * u * d / 4;
    sums.f_g += mass * u * u * d * d / 4;
    Shapes score{};
    for (std::size_t j = 0; j < shapes.size(); ++j) {
      score[j] = by_shape(j, log_g)(at);
      sums.cross[j] += mass * u * d * score[j] / (2 * n);
      for (std::size_t k = 0; k <= j; ++k) sums.shapes[j + k] += mass * score[j] * score[k];
    }
  }
  return sums;
}

}  // namespace tailgp::oracle
