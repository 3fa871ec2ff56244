#include "design/units.hpp"

#include <algorithm>

#include "numerics/linear_algebra.hpp"

namespace tailgp {
namespace {

/// Takes beta to `fixed` beta, and D to `random` D `random`'. An entry off D's diagonal counts `places` times.
std::vector<double> transformed(const Layout& layout, std::span<const double> values, const Matrix& fixed,
                                const Matrix& random, double places) {
  std::vector<double> result(values.begin(), values.end());
  const std::vector<double> beta = fixed * values.first(layout.fixed);
  std::copy(beta.begin(), beta.end(), result.begin());

  double* lower = result.data() + layout.fixed + layout.random_start();
  Matrix d(layout.random, layout.random);
  for (int i = 0, k = 0; i < layout.random; ++i) {
    for (int j = 0; j <= i; ++j, ++k) d(i, j) = d(j, i) = lower[k] / (i == j ? 1 : places);
  }
  d = congruence(random, d);
  for (int i = 0, k = 0; i < layout.random; ++i) {
    for (int j = 0; j <= i; ++j, ++k) lower[k] = d(i, j) * (i == j ? 1 : places);
  }
  return result;
}

}  // namespace

Matrix to_user_matrix(const Encoding::Part& part) { return transposed(inverse_of_lower(transposed(part.triangle))); }

std::vector<double> to_user(const Layout& layout, const Encoding& encoding, std::span<const double> theta) {
  return transformed(layout, theta, to_user_matrix(encoding.fixed), to_user_matrix(encoding.random), 1);
}

Theta to_engine(const Layout& layout, const Encoding& encoding, std::span<const double> user) {
  return transformed(layout, user, encoding.fixed.triangle, encoding.random.triangle, 1);
}

std::vector<double> gradient_to_user(const Layout& layout, const Encoding& encoding, std::span<const double> gradient) {
  return transformed(layout, gradient, transposed(encoding.fixed.triangle), transposed(encoding.random.triangle), 2);
}

Matrix user_jacobian(const Layout& layout, const Encoding& encoding) {
  Matrix jacobian = identity(layout.parameters());
  const Matrix fixed = to_user_matrix(encoding.fixed);
  for (int i = 0; i < layout.fixed; ++i) {
    for (int j = i; j < layout.fixed; ++j) jacobian(i, j) = fixed(i, j);
  }
  const Matrix s = to_user_matrix(encoding.random);
  const int first = layout.fixed + layout.random_start();
  for (int i = 0, row = first; i < layout.random; ++i) {
    for (int j = 0; j <= i; ++j, ++row) {
      for (int k = 0, column = first; k < layout.random; ++k) {
        for (int l = 0; l <= k; ++l, ++column) {
          jacobian(row, column) = s(i, k) * s(j, l) + (k == l ? 0 : s(i, l) * s(j, k));
        }
      }
    }
  }
  return jacobian;
}

}  // namespace tailgp
