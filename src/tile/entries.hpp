// Entry-by-entry work on tiles, for every target.
#pragma once

#include "target/tile.hpp"
#include "tile/workspace.hpp"

/// Loops over this thread's entries of a tile, as tile.at[s][c].
#define TAILGP_EACH_ENTRY(s, c)                               \
  TAILGP_UNROLL_ENTRIES                                       \
  for (int s = 0; (s) < kSlices; ++(s)) TAILGP_UNROLL_ENTRIES \
  for (int c = 0; (c) < kColumns; ++(c))

namespace tailgp::TAILGP_TARGET {

TAILGP_TILE Real splat(double value) { return math::splat<Real>(value); }

TAILGP_TILE Tile filled(double value) {
  Tile tile;
  TAILGP_EACH_ENTRY(s, c) tile.at[s][c] = splat(value);
  return tile;
}

TAILGP_TILE void add_diagonal(Tile& tile, const double* diagonal) {
  TAILGP_EACH_ENTRY(s, c) tile.at[s][c] += row_of(s) == column_of(c) ? down(diagonal, s) : Real{};
}

/// Updates the tile by tile (i, j) of left' right, which is a sum of outer products of lines.
template <Update kUpdate>
TAILGP_TILE void add_outer_products(Tile& tile, Lines left, int i, Lines right, int j) {
  TAILGP_ROLLED
  for (int r = 0; r < left.count; ++r) {
    TAILGP_EACH_ENTRY(s, c) {
      const Real x = down(line(left, r) + 8 * i, s);
      tile.at[s][c] = math::fma(kUpdate == Update::subtract ? -x : x, across(line(right, r) + 8 * j, c), tile.at[s][c]);
    }
  }
}

/// Running sums over the entries of many tiles: one for each row and each pair of columns.
struct Sums {
  Real at[kSlices][kColumns / 2];

  /// Adds the entries of a * b.
  TAILGP_TILE void add(const Tile& a, const Tile& b) {
    TAILGP_EACH_ENTRY(s, c) at[s][c / 2] = math::fma(a.at[s][c], b.at[s][c], at[s][c / 2]);
  }

  TAILGP_TILE void double_up() {
    TAILGP_EACH_ENTRY(s, c) at[s][c / 2] *= c % 2 == 0 ? 2.0 : 1.0;
  }

  TAILGP_TILE double total() const {
    Real rows[kSlices];
    TAILGP_UNROLL
    for (int s = 0; s < kSlices; ++s) rows[s] = sum_pairs(at[s]);
    return reduce_rows(rows, [](auto a, auto b) { return a + b; });
  }
};

/// An array in memory of a type whose entries are spread over the threads that share a tile.
template <class T>
struct Spread {
  T* data;
  TAILGP_TILE T& operator[](std::int64_t index) const { return data[index * kTileThreads + tile_thread()]; }
  TAILGP_TILE Spread from(std::int64_t index) const { return {data + index * kTileThreads}; }
};

}  // namespace tailgp::TAILGP_TARGET
