// The algebra of one step. It works in place, since a step of a small problem must cost less than an allocation or two.
#pragma once

#include <span>
#include <vector>

#include "tailgp/matrix.hpp"

namespace tailgp {

double dot(std::span<const double> a, std::span<const double> b);

inline std::span<double> row_of(Matrix& a, std::size_t row) {
  return a.values().subspan(row * a.columns(), a.columns());
}
inline std::span<const double> row_of(const Matrix& a, std::size_t row) {
  return a.values().subspan(row * a.columns(), a.columns());
}

/// Overwrites the lower triangle of a's first `size` rows with its Cholesky factor L. False if a pivot is not positive.
bool factor_in_place(Matrix& a, std::size_t size);

/// x = L^-1 x and x = L'^-1 x, for as many rows as x has.
void solve_lower(const Matrix& l, std::span<double> x);
void solve_upper(const Matrix& l, std::span<double> x);

/// Maximises slope' s - s' curvature s / 2 over the steps s that lie in both a box and a ball. The curvature may be
/// singular or indefinite.
class TrustRegion {
 public:
  explicit TrustRegion(std::size_t size);

  Matrix curvature;
  std::vector<double> slope;
  std::vector<double> low, high;  ///< the box, which holds 0

  /// Returns the gain. An entry of the step that ends on a side of the box equals that side exactly.
  double solve(double radius);
  std::span<const double> step() const { return step_; }
  double length() const;
  /// Whether the last solution met a direction of negative curvature.
  bool was_indefinite() const { return indefinite_; }

 private:
  double further_damping(double radius);
  bool solve_in_box(double damping);
  bool aim(double damping);
  bool advance();
  bool release(double damping);

  bool indefinite_ = false;
  std::vector<double> step_;
  std::vector<std::size_t> free_;  ///< the entries that no side of the box holds
  std::vector<double> move_;       ///< of the free entries
  Matrix factor_;                  ///< of their damped curvature
};

}  // namespace tailgp
