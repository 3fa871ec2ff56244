#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/structure.hpp"
#include "numerics/array.hpp"

namespace tailgp {

/// The data as the engine takes it, in a canonical order that does not depend on the table's: subjects by size and then
/// name, and a subject's cells by their columns, the first input first.
struct Design {
  std::shared_ptr<const Structure> structure;
  std::vector<std::int64_t> starts{0};  ///< subject m holds the cells from starts[m] up to starts[m + 1]
  Array<double> values;                 ///< the subjects' blocks, one after the other; see Layout
  double log_fixed_scale = 0;  ///< log|R| where the user's X is this X times R: the user's REML value is less by it

  const Layout& layout() const { return structure->layout; }
  std::int64_t subjects() const { return static_cast<std::int64_t>(starts.size()) - 1; }
  std::int64_t cells() const { return starts.back(); }
  std::int64_t size(std::int64_t subject) const { return starts[subject + 1] - starts[subject]; }

  /// Where a subject's block begins in `values`.
  std::int64_t offset(std::int64_t subject) const { return starts[subject] * layout().columns(); }

  std::span<const double> column(std::int64_t subject, int index) const {
    return {values.data() + offset(subject) + index * size(subject), static_cast<std::size_t>(size(subject))};
  }
};

}  // namespace tailgp
