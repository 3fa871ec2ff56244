// The laws behind diagnosis and prediction, on the host.
#pragma once

#include "family/posterior.hpp"

namespace tailgp {

/// P(D > distance) under the family, with its digits kept far into the tail. For the chi-squared law, see
/// distributions.hpp.
double distance_tail(const FamilyConstants& constants, double distance);

/// The law of Z = (y - mean) / sd, with the Gaussian conditional mean and sd, for a new value of a subject whose other
/// n values have the distance d. It is symmetric. With no other values, n and d are 0.
///
/// The leave-one-out law in a subject of n cells is that of n - 1 and d - z^2.
class PredictiveLaw {
 public:
  explicit PredictiveLaw(const FamilyConstants& constants);

  /// It may be infinite.
  double variance(double distance) const;
  double log_density(double distance, double z) const;
  /// It keeps its digits far into the lower tail.
  double cdf(double distance, double z) const;

  struct Point {
    double cdf, density;
  };
  /// Both for the price of the CDF.
  Point at(double distance, double z) const;

 private:
  friend class PredictiveQuantile;

  FamilyConstants given_;
  FamilyConstants joint_;  ///< of one value more
};

/// One quantile of the predictive law, as a function of d. Keep one for each size: it holds all work that does not
/// depend on d, which for the normal and t is all but a square root.
class PredictiveQuantile {
 public:
  /// 0 < probability < 1.
  PredictiveQuantile(const FamilyConstants& constants, double probability);

  double operator()(double distance) const;

 private:
  double solve(double distance) const;

  PredictiveLaw law_;
  double tail_;
  double sign_;
  double normal_;        ///< the size of the normal's quantile
  double standard_ = 0;  ///< the size of the quantile at a weight of 1, where d only scales the law
};

}  // namespace tailgp
