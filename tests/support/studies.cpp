#include "support/studies.hpp"

#include <cmath>
#include <stdexcept>

#include "math/random.hpp"
#include "numerics/linear_algebra.hpp"

namespace tailgp {
namespace {

std::vector<double> normals(math::RandomSequence& draw, int size) {
  std::vector<double> values(size);
  for (double& value : values) value = draw.normal();
  return values;
}

}  // namespace

Table growth_study(int subjects, std::uint64_t seed, int nu) {
  math::RandomSequence draw(seed, 0);
  std::vector<double> id, t, y;
  Labels arm{.names = {"a", "b"}};
  for (int subject = 0; subject < subjects; ++subject) {
    double precision = nu == 0 ? 1 : 0;
    for (int i = 0; i < nu / 2; ++i) precision += draw.exponential() * 2 / nu;
    const double intercept = draw.normal();
    const double slope = 0.1 * intercept + std::sqrt(0.24) * draw.normal();
    for (int visit = 0; visit < 6; ++visit) {
      id.push_back(subject);
      arm.codes.push_back(subject % 2);
      t.push_back(visit + draw.uniform() - 0.5);
      const double deviation = intercept + slope * t.back() + std::sqrt(0.5) * draw.normal();
      y.push_back(1 + 0.5 * t.back() + 0.3 * (subject % 2) + deviation / std::sqrt(precision));
    }
  }
  return Table({{"id", id}, {"t", t}, {"arm", arm}, {"y", y}});
}

Table path_study(int subjects, int points, double span, const std::function<double(double)>& kernel, double noise,
                 std::uint64_t seed, double correlation) {
  const double step = span / (points - 1);
  std::vector<double> by_lag(points);
  for (int i = 0; i < points; ++i) by_lag[i] = kernel(i * step);
  Matrix covariance(points, points);
  for (int i = 0; i < points; ++i) {
    for (int j = 0; j < points; ++j) covariance(i, j) = by_lag[std::abs(i - j)];
  }
  const Matrix factor = cholesky(covariance).value();

  math::RandomSequence draw(seed, 0);
  std::vector<double> id, x, y, y2;
  for (int subject = 0; subject < subjects; ++subject) {
    const std::vector<double> first = factor * normals(draw, points), second = factor * normals(draw, points);
    for (int i = 0; i < points; ++i) {
      id.push_back(subject);
      x.push_back(i * step);
      y.push_back(first[i] + std::sqrt(noise) * draw.normal());
      y2.push_back(correlation * first[i] + std::sqrt(1 - correlation * correlation) * second[i] +
                   std::sqrt(noise) * draw.normal());
    }
  }
  return Table({{"id", id}, {"x", x}, {"y", y}, {"y2", y2}});
}

Table with_column(const Table& table, const std::string& from, const std::string& to,
                  const std::function<double(double)>& f) {
  std::vector<double> values;
  for (const double value : table[from].numbers()) values.push_back(f(value));
  Table result({{to, values}});
  for (const Column& column : table.columns()) {
    if (column.name() != to) result.add(column);
  }
  return result;
}

Estimate named(const std::vector<Estimate>& estimates, std::string_view name) {
  for (const Estimate& estimate : estimates) {
    if (estimate.name == name) return estimate;
  }
  throw std::out_of_range("no estimate is named " + std::string(name));
}

}  // namespace tailgp
