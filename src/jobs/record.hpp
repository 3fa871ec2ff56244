#pragma once

#include "jobs/depth.hpp"
#include "model/layout.hpp"

namespace tailgp {

/// Where things stand in one subject's row of results.
///
/// A solver knows nothing of the family. With e = y - X beta, alpha = Sigma^-1 e and Sigma_j the derivative by entry j
/// of psi, it writes:
///
///     kLogDeterminant  log|Sigma|, or NaN
///     kDistance        e' alpha
///     kScores          X' alpha, then alpha' Sigma_j alpha
///     traces()         tr(Sigma^-1 Sigma_j); under REML, less tr(R X' Sigma^-1 Sigma_j Sigma^-1 X R')
///     matrix()         a lower triangle, row by row, over beta and then psi:
///                        least_squares  X' Sigma^-1 X
///                        curvature      V' Sigma^-1 V, where V is X beside the vectors Sigma_j alpha
///                        information    X' Sigma^-1 X and tr(Sigma^-1 Sigma_j Sigma^-1 Sigma_k); the rest is not read
///
/// The weight job then turns the first summed() entries, in place, into the subject's share of Totals.
struct Record {
  static constexpr int kLoglik = 0;
  static constexpr int kLogDeterminant = 1;
  static constexpr int kDistance = 2;
  static constexpr int kScores = 3;

  Depth depth = Depth::value;
  int scores = 0;
  int matrix_rows = 0;
  int trace_count = 0;

  TAILGP_INLINE static Record of(const Layout& layout, Depth depth) {
    if (depth == Depth::value) return {depth, 0, 0, 0};
    if (depth == Depth::least_squares) return {depth, layout.fixed, layout.fixed, 0};
    const int all = layout.parameters();
    return {depth, all, depth == Depth::gradient ? 0 : all, layout.covariance_parameters()};
  }

  TAILGP_INLINE bool has_gradient() const { return depth >= Depth::gradient; }
  TAILGP_INLINE int matrix() const { return kScores + scores; }
  TAILGP_INLINE int products() const { return matrix() + Layout::triangle(matrix_rows); }
  TAILGP_INLINE int summed() const { return products() + (depth == Depth::information ? Layout::triangle(scores) : 0); }
  TAILGP_INLINE int traces() const { return summed(); }
  TAILGP_INLINE int width() const { return traces() + trace_count; }
};

}  // namespace tailgp
