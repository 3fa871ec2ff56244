#pragma once

namespace tailgp {

/// The factor of a diagonal tile, in the form that substitution reads: L = (I - M) diag(1 / scale).
struct Pivots {
  double multipliers[7][8];  ///< the columns of M, which is zero on and above its diagonal
  double scale[8];
};

/// The inner index of a tile product runs 0 2 4 6 1 3 5 7. That is the order of the tensor-core instruction when its
/// accumulator's registers serve as its operands, and it rounds like a chain of FMAs, so the CPU follows it.
constexpr int kInnerOrder[] = {0, 2, 4, 6, 1, 3, 5, 7};

/// What a sum of products does to its destination.
enum class Update { assign, add, subtract };

/// Vectors over a subject's cells, `stride` doubles apart and padded with zeros to whole tiles.
struct Lines {
  double* data;
  int count;
  int stride;
};

}  // namespace tailgp
