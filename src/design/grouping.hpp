#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "design/source.hpp"

namespace tailgp {

class ThreadPool;

/// A table's rows, by their code in one column.
class RowsByCode {
 public:
  explicit RowsByCode(const Labels& labels);

  /// Ascending. The code -1 gives the rows where the value is missing.
  std::span<const std::int64_t> operator[](std::int64_t code) const {
    return std::span(rows_).subspan(starts_[code + 1], starts_[code + 2] - starts_[code + 1]);
  }

 private:
  std::vector<std::int64_t> starts_;
  Array<std::int64_t> rows_;
};

/// Puts the subjects in order, by size and then name, shorter names first, and their cells in the table's order. It
/// sets the design's `starts` and the origin.
Encoded group_subjects(const Specification& specification, const Source& source, Rows rows, ThreadPool& threads);

}  // namespace tailgp
