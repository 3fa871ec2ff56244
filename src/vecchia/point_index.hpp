#pragma once

#include <compare>
#include <memory>
#include <span>
#include <vector>

#include "vecchia/points.hpp"

namespace tailgp {

/// A k-d tree over a copy of some points, each known by a label. Any number of threads may search it.
class PointIndex {
 public:
  struct Found {
    double squared_distance;
    int label;

    auto operator<=>(const Found&) const = default;  // NOLINT(modernize-use-nullptr): the generated `< 0`
  };

  /// All the points, labelled by their index.
  explicit PointIndex(const Points& points);
  /// The points whose labels are less than `below`.
  PointIndex(const Points& points, std::span<const int> labels, int below);
  ~PointIndex();

  /// The `count` nearest among the labels less than `below`, nearest first. A tie goes to the lower label.
  void nearest(const double* place, int count, int below, std::vector<Found>& found) const;

  /// Lowers squared_distances[label] to the point's squared distance from `place`, if that is less than `bound`.
  void approach(const double* place, double bound, std::span<double> squared_distances) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace tailgp
