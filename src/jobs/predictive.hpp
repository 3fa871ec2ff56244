// The jobs before and after a Kriging, which are the same for every solver.
#pragma once

#include "family/posterior.hpp"
#include "jobs/kriging.hpp"

namespace tailgp {

/// A Kriging with all its items, whose cells and targets are numbered without gaps.
struct KrigingWave {
  Kriging kriging;
  const KrigingItem* items = nullptr;
  int count = 0;
};

/// A subject's predictive law, for a Gaussian conditional variance of 1.
struct PredictiveScale {
  double variance = 1;
  double quantile = 0;  ///< the upper one of the interval
};

/// From the Gaussian algebra to predictions. It replaces each leverage by x - X' Sigma^-1 k, the derivative of the
/// estimate by beta. An index is a target.
struct PredictionJob {
  KrigingWave wave;
  const PredictiveScale* scales;  ///< for each subject
  const double* covariances;      ///< of beta, with Kriging::leverage: a lower triangle for each set
  double normal_quantile;
  bool noise;
  const std::int64_t* places;             ///< each target's place in the four arrays
  double *estimate, *sd, *lower, *upper;  ///< all but the first may be null
};

/// The constants of a subject's family, with all its cells and with one left out.
struct LeaveOneOutConstants {
  FamilyConstants all, others;
};

/// An index is an observed cell.
struct LeaveOneOutJob {
  enum Result { kEstimate, kSd, kResidual, kStandardised, kLogDensity, kResults };

  KrigingWave wave;
  const LeaveOneOutConstants* constants;
  const int* constants_of;  ///< for each subject
  double* results;          ///< a row for each cell
};

/// An index is an observed cell.
struct NormalsJob {
  KrigingWave wave;
  std::uint64_t seed;
  const std::uint64_t* streams;  ///< for each subject
  double* normals;
};

}  // namespace tailgp
