#pragma once

#include <algorithm>
#include <cmath>

#include "search/space.hpp"

namespace tailgp {

/// Plausible values for a kernel's parameters, by a height that runs from 0, where only neighbours are correlated, to
/// 1, where a whole subject is.
class Ladder {
 public:
  explicit Ladder(const Space& space) : space_(space) {}

  /// How many rungs keep neighbouring values within this ratio, on every axis. 1 if there is nothing to vary.
  int rungs(double ratio) const {
    double longest = 0;
    for (const Space::Axis& axis : space_.axes) {
      if (axis.kind == Space::Kind::positive) longest = std::max(longest, length(axis.slot));
    }
    return std::min(kMostRungs, 1 + int(std::ceil(longest / std::log(ratio) - 1e-3)));
  }

  double value(int slot, double height) const { return foot(slot) * std::exp(height * length(slot)); }
  double height(int slot, double value) const { return std::log(value / foot(slot)) / length(slot); }

  /// The share of the residual variance that a term of this height may hold beside a longer one. It supposes that the
  /// variogram grows by a power of the lag.
  double share(double height) const { return std::pow(roughness(), 1 - std::clamp(height, 0.0, 1.0)); }
  double roughness() const { return std::max(space_.scales.roughness, kLeastRoughness); }

 private:
  static constexpr int kMostRungs = 16;
  static constexpr double kShortestLadder = 4;
  static constexpr double kFootOfPureNumber = 0.15;
  static constexpr double kTopOfPureNumber = 2;
  static constexpr double kLeastRoughness = 1e-12;

  bool is_pure(int slot) const { return space_.structure->slots[slot].kind == Slot::Kind::extra; }
  double foot(int slot) const { return is_pure(slot) ? kFootOfPureNumber : space_.scales.entries[slot].gap; }
  double top(int slot) const { return is_pure(slot) ? kTopOfPureNumber : space_.scales.entries[slot].typical; }
  double length(int slot) const { return std::log(std::max(kShortestLadder, top(slot) / foot(slot))); }

  const Space& space_;
};

}  // namespace tailgp
