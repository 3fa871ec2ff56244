// What a solver is asked for by prediction, diagnosis and simulation: Gaussian algebra alone, with no family.
//
// Below, e = y - X beta and alpha = Sigma^-1 e. For a target cell, k is the covariance of the curve there (process and
// random effects, no noise) with the observed cells. If a Sigma is not positive definite, its subject's distance is
// NaN, and so is at least one of its draws.
#pragma once

#include "jobs/batch.hpp"

namespace tailgp {

/// A subject's observed cells and its target cells. Both are blocks as in Layout, sorted by their first input.
struct KrigingItem {
  const double* data;
  const double* targets;  ///< their response may hold anything, so a solver must not use it
  int size;
  int target_count;
  int set;                    ///< which parameter set
  int subject;                ///< its place among the results for subjects
  std::int64_t first_cell;    ///< and for observed cells
  std::int64_t first_target;  ///< and for targets
};

/// All pointers are the device's. A result whose pointer is null is not wanted.
struct Kriging {
  // A target's row of `predictions`.
  static constexpr int kShift = 0;     ///< k' alpha
  static constexpr int kVariance = 1;  ///< of the curve, given the observations; rounding may leave it below 0
  static constexpr int kLeverage = 2;  ///< X' Sigma^-1 k, if `leverage`

  ModelCode model;
  const double* sets = nullptr;

  double* distances = nullptr;      ///< for each subject, e' alpha
  double* random_scores = nullptr;  ///< for each subject, the Layout::random entries of Z' alpha
  double* alpha = nullptr;          ///< for each observed cell; wanted along with `precisions`
  double* precisions = nullptr;     ///< for each observed cell, the diagonal of Sigma^-1
  double* predictions = nullptr;    ///< for each target, a row of width()
  bool leverage = false;
  /// Asked of the dense solver alone, for one item: the lower tiles of its targets' conditional covariance, column by
  /// column and padded to whole tiles.
  double* joint = nullptr;

  const double* normals = nullptr;  ///< for each observed cell, a standard normal
  double* draws = nullptr;          ///< for each observed cell: F normals, where F F' = Sigma

  TAILGP_INLINE int width() const { return kLeverage + (leverage ? model.layout.fixed : 0); }
  TAILGP_INLINE const double* set_of(const KrigingItem& item) const {
    return sets + std::int64_t{item.set} * model.set_size();
  }
};

}  // namespace tailgp
