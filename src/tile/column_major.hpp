// Tiles of a matrix that BLAS works on.
#pragma once

#include "backend/blas.hpp"
#include "tile/entries.hpp"

namespace tailgp::TAILGP_TARGET {

struct ColumnMajor {
  const MatrixView& matrix;

  TAILGP_TILE Tile operator()(int i, int j) const {
    Tile tile;
    TAILGP_EACH_ENTRY(s, c) tile.at[s][c] = down(cells(i, j, c), s);
    return tile;
  }

  TAILGP_TILE void set(int i, int j, const Tile& tile) const {
    TAILGP_EACH_ENTRY(s, c) store_entry(cells(i, j, c), s, tile.at[s][c]);
  }

  TAILGP_TILE double* cells(int i, int j, int c) const {
    return matrix.data + (8 * j + column_of(c)) * matrix.stride + 8 * i;
  }
};

}  // namespace tailgp::TAILGP_TARGET
