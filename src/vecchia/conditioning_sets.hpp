// Which cells each cell of a subject is conditioned on.
#pragma once

#include <span>
#include <vector>

#include "vecchia/points.hpp"

namespace tailgp {

class ThreadPool;

/// Each point in turn is, within a tenth, the farthest from all before it. The first is the nearest to the centre.
std::vector<int> max_min_order(const Points& points);

/// For each cell, its nearest neighbours among the cells before it in max-min order, and then the cell itself.
struct ConditioningSets {
  enum class Listing {
    by_order,   ///< each set after those of its neighbours
    by_memory,  ///< the short sets, and then the rest by their cell, which keeps their data in the cache
  };

  ConditioningSets() = default;
  /// The subject has more cells than `neighbours`.
  ConditioningSets(const Design& design, std::int64_t subject, const Frame& frame, Listing listing,
                   ThreadPool& threads);

  int count() const { return static_cast<int>(members.size() / width); }
  /// The first sets are short, for lack of earlier cells.
  std::span<const int> operator[](int set) const {
    return std::span(members).subspan(std::int64_t{set} * width, set < width ? set + 1 : width);
  }

  int width = 1;
  std::vector<int> members;  ///< a row of `width` for each set
};

}  // namespace tailgp
