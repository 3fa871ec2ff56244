#include "model/matern_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/math/special_functions/bessel.hpp>
#include <cmath>

#include "family/boost_policy.hpp"
#include "model/shapes.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

using shapes::Matern;

constexpr int kNodes = Matern::kWidth - 1;
using Row = std::array<double, Matern::kWidth>;

/// The Matern correlation from the Bessel function.
class ExactMatern {
 public:
  explicit ExactMatern(double nu)
      : nu_(nu),
        steps_(static_cast<int>(std::ceil(nu)) - 1),
        base_(nu - steps_),
        factor_(std::exp2(1 - base_) / std::tgamma(base_)) {}

  /// Starts at an order of at most 1 and climbs by k(v + 1) = k(v) + by_scale(v) / (2 v). All terms are positive, and
  /// none overflows as K itself would.
  Correlation<double> operator()(double r2) const {
    const double x = std::sqrt(2 * nu_) * std::sqrt(r2);
    const double power = factor_ * std::pow(x, base_);
    Correlation<double> k{power * bessel(base_, x), power * (x * bessel(1 - base_, x))};
    for (int step = 0; step < steps_; ++step) {
      const double half_inverse = 0.5 / (base_ + step);
      k = {k.value + k.by_scale * half_inverse, x * x * half_inverse * k.value};
    }
    return k;
  }

 private:
  static double bessel(double order, double x) { return boost::math::cyl_bessel_k(order, x, BoostPolicy{}); }

  double nu_;
  int steps_;
  double base_;
  double factor_;
};

/// The polynomial through the values at the nodes, by Newton's divided differences.
std::array<double, kNodes> interpolate(const std::array<double, kNodes>& nodes, std::array<double, kNodes> c) {
  for (int order = 1; order < kNodes; ++order) {
    for (int i = kNodes - 1; i >= order; --i) c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - order]);
  }
  for (int node = kNodes - 2; node >= 0; --node) {
    for (int i = node; i < kNodes - 1; ++i) c[i] -= nodes[node] * c[i + 1];
  }
  return c;
}

/// The piece around r^2 = centre * width. It interpolates the slope and integrates that, since differentiating an
/// interpolant of the values would magnify their rounding errors a thousandfold.
Row piece(const ExactMatern& exact, double centre, double width) {
  std::array<double, kNodes> nodes{};
  std::array<double, kNodes> slopes{};
  Row row{};
  for (int i = 0; i < kNodes; ++i) {
    nodes[i] = 0.5 * std::sin(math::kPi * (i - (kNodes - 1) / 2.0) / kNodes);
    const Correlation<double> k = exact((centre + nodes[i]) * width);
    slopes[i] = -0.5 * k.by_scale / (centre + nodes[i]);
    if (nodes[i] == 0) row[0] = k.value;
  }
  const std::array<double, kNodes> slope = interpolate(nodes, slopes);
  for (int power = 1; power <= kNodes; ++power) row[power] = slope[power - 1] / power;
  return row;
}

/// The piece `octaves` below a piece so close to 0 that 1 - k is a multiple of r^(2 nu) there.
Row scaled_piece(Row row, double centre, double nu, int octaves) {
  const double factor = std::exp2(-nu * octaves);
  for (double& coefficient : row) coefficient *= factor;
  row[0] = 1 + row[1] * centre / nu;
  return row;
}

}  // namespace

std::vector<double> matern_table(double nu) {
  if (!(nu >= kLeastSmoothness && nu <= kMostSmoothness)) {
    throw InputError(
        fmt::format("matern cannot take nu = {}. Give a value from {} to {}, or use se for a smoother curve.", nu,
                    kLeastSmoothness, kMostSmoothness));
  }
  // Below 2^-60, r^2 is lost beside 1. A rough kernel goes on until r^(2 nu) is lost too.
  constexpr int kFirstExact = -60;
  const int first = std::clamp(static_cast<int>(-56 / nu), -1020, kFirstExact);
  const ExactMatern exact(nu);
  const auto centre = [](int index) { return Matern::kPieces + index + 0.5; };

  std::vector<Row> pieces;
  double octave = std::ldexp(1, kFirstExact);
  while (octave < 1 || exact(octave).value > 0x1p-64) {
    for (int index = 0; index < Matern::kPieces; ++index) {
      pieces.push_back(piece(exact, centre(index), octave / Matern::kPieces));
    }
    octave *= 2;
  }

  std::vector<double> table;
  const auto append = [&table](const Row& row) { table.insert(table.end(), row.begin(), row.end()); };
  append({std::ldexp(1 - 0.5 / Matern::kPieces, first), octave});
  append({1});
  for (int below = kFirstExact - first; below > 0; --below) {
    for (int index = 0; index < Matern::kPieces; ++index) append(scaled_piece(pieces[index], centre(index), nu, below));
  }
  for (const Row& row : pieces) append(row);
  append({0});
  return table;
}

}  // namespace tailgp
