#include "support/agreement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

namespace tailgp {
namespace {

struct Part {
  const char* name;
  std::vector<double> values;
};

std::vector<double> corner(const Matrix& matrix, std::size_t size) {
  std::vector<double> values;
  for (std::size_t i = 0; i < std::min(size, matrix.rows()); ++i) {
    for (std::size_t j = 0; j < std::min(size, matrix.columns()); ++j) values.push_back(matrix(i, j));
  }
  return values;
}

/// Derivatives are cut to the first `parameters`.
std::vector<Part> parts_of(const Totals& totals, Depth depth, std::size_t parameters) {
  std::vector<Part> parts{
      {"loglik, log-determinant, distance", {totals.loglik, totals.log_determinant, totals.distance}}};
  if (depth == Depth::value) return parts;
  const double* gradient = totals.gradient.data();
  parts.push_back({"gradient", {gradient, gradient + std::min(parameters, totals.gradient.size())}});
  if (depth != Depth::gradient) parts.push_back({"curvature", corner(totals.curvature, parameters)});
  if (depth == Depth::information) parts.push_back({"score products", corner(totals.score_products, parameters)});
  return parts;
}

template <class Same>
testing::AssertionResult compare(std::span<const double> actual, std::span<const double> expected, Same same) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!same(actual[i], expected[i])) {
      return testing::AssertionFailure() << "entry " << i << " of " << actual.size() << " is " << actual[i] << ", not "
                                         << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

template <class Check>
testing::AssertionResult compare(const Totals& actual, const Totals& expected, Depth depth, std::size_t parameters,
                                 Check check) {
  const std::vector<Part> ours = parts_of(actual, depth, parameters), theirs = parts_of(expected, depth, parameters);
  for (std::size_t k = 0; k < ours.size(); ++k) {
    if (testing::AssertionResult result = check(ours[k].values, theirs[k].values); !result) {
      return result << " (" << ours[k].name << ")";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace

testing::AssertionResult agree(std::span<const double> actual, std::span<const double> expected, double tolerance) {
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  return compare(actual, expected, [&](double a, double b) { return std::abs(a - b) <= tolerance * largest; });
}

testing::AssertionResult agree(const Totals& actual, const Totals& expected, Depth depth, const Layout& layout,
                               double tolerance) {
  return compare(actual, expected, depth, depth == Depth::least_squares ? layout.fixed : layout.parameters(),
                 [&](std::span<const double> a, std::span<const double> b) { return agree(a, b, tolerance); })
         << " at depth " << static_cast<int>(depth);
}

testing::AssertionResult same_bits(std::span<const double> actual, std::span<const double> expected) {
  return compare(actual, expected, [](double a, double b) {
    return !std::isnan(a) && std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  });
}

testing::AssertionResult same_bits(const Totals& actual, const Totals& expected) {
  return compare(actual, expected, Depth::information, SIZE_MAX,
                 [](std::span<const double> a, std::span<const double> b) { return same_bits(a, b); });
}

}  // namespace tailgp
