#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "design/design.hpp"

namespace tailgp {

/// Consecutive cells of a design, of one subject or many. Work on them is done in dense columns, which stay in the
/// cache and suit vector instructions however small the subjects are.
class Strip {
 public:
  static constexpr int kCells = 256;
  static constexpr int kLanes = 8;

  /// The cells from `first` up to `end`, or as many as fit.
  Strip(const Design& design, std::int64_t first, std::int64_t end)
      : first_(first), size_(static_cast<int>(std::min<std::int64_t>(end - first, kCells))) {
    std::int64_t subject =
        std::upper_bound(design.starts.begin(), design.starts.end(), first) - design.starts.begin() - 1;
    for (int i = 0; i < size_; ++subject) {
      const std::int64_t size = design.size(subject);
      const std::int64_t offset = design.offset(subject) + first - design.starts[subject];
      for (const std::int64_t stop = std::min<std::int64_t>(design.starts[subject + 1] - first, size_); i < stop; ++i) {
        places_[i] = {offset + i, size};
      }
    }
  }

  /// The length of a dense column for so many cells.
  static int padded(std::int64_t cells) { return static_cast<int>((cells + kLanes - 1) / kLanes * kLanes); }
  /// The doubles that `columns` dense columns of any strip of the design can need.
  static std::size_t room(const Design& design, std::size_t columns) {
    return columns * padded(std::min<std::int64_t>(design.cells(), kCells));
  }

  std::int64_t first() const { return first_; }
  int size() const { return size_; }
  int height() const { return padded(size_); }

  /// Copies `count` columns out, padded with zeros.
  void load(const Design& design, int column, int count, double* dense) const {
    for (const int end = column + count; column < end; ++column, dense += height()) {
      for (int i = 0, size = size_; i < size; ++i) dense[i] = design.values[places_[i].of(column)];
      std::fill(dense + size_, dense + height(), 0.0);
    }
  }

  /// Sets one column to value(i) for each cell i.
  template <class Value>
  void store(Design& design, int column, Value value) const {
    double* values = design.values.data();
    for (int i = 0, size = size_; i < size; ++i) values[places_[i].of(column)] = value(i);
  }

 private:
  struct Place {
    std::int64_t offset, stride;
    std::int64_t of(int column) const { return offset + column * stride; }
  };

  std::int64_t first_;
  int size_;
  std::array<Place, kCells> places_;
};

}  // namespace tailgp
