// Sums of tile products on the CPU, with the running sums held in registers.
#pragma once

#include "tile/entries.hpp"

namespace tailgp::TAILGP_TARGET {

/// Eight running sums keep both FMA units busy, so all but the widest instruction set take a part of the tile at a
/// time.
template <Update kUpdate>
TAILGP_STEP void sum_products(Tile& c, const Tile* x, const Tile* y, int count) {
  constexpr int kHeight = kSlices < 4 ? kSlices : 4;
  constexpr int kWidth = 8 / kHeight;
  TAILGP_UNROLL_SLICES
  for (int part = 0; part < kSlices; ++part) {
    const auto slice = [part](int e) { return part / kHeight * kHeight + e % kHeight; };
    const auto column = [part](int e) { return part % kHeight * kWidth + e / kHeight; };
    Real sums[8];
    TAILGP_UNROLL
    for (int e = 0; e < 8; ++e) sums[e] = kUpdate == Update::assign ? Real{} : c.at[slice(e)][column(e)];
    for (int t = 0; t < count; ++t) {
      TAILGP_UNROLL_ENTRIES
      for (const int k : kInnerOrder) {
        TAILGP_UNROLL
        for (int e = 0; e < 8; ++e) {
          sums[e] = update<kUpdate>(x[t].at[slice(e)][k], splat(entry(y[t], column(e), k)), sums[e]);
        }
      }
    }
    TAILGP_UNROLL
    for (int e = 0; e < 8; ++e) c.at[slice(e)][column(e)] = sums[e];
  }
}

/// Updates c(i, j) by the sum of x(i, k) y(j, k)' for k from `from` up to `to`. A block is one tile here.
template <int kBlock, Update kUpdate, class C, class X, class Y>
TAILGP_TILE void multiply(C& c, int i, int j, X& x, Y& y, int from, int to) {
  static_assert(kBlock == 1);
  if (kUpdate == Update::assign || from < to) sum_products<kUpdate>(c(i, j), &x(i, from), &y(j, from), to - from);
}

/// Eight cells of a few lines: a tile with only its first rows, so that a vector costs an eighth of a tile.
template <int kRows>
class Strip {
 public:
  /// Zero to begin with.
  TAILGP_TILE explicit Strip(Lines lines) : lines_(lines) {}

  TAILGP_TILE void load(int tile) {
    each([&](int r, int s) { rows_[r][s] = down(cells(r, tile), s); });
  }

  TAILGP_TILE void store(int tile) {
    each([&](int r, int s) { store_down(cells(r, tile), s, rows_[r][s]); });
  }

  /// Updates it by (the lines' cells of this tile) y'.
  template <Update kUpdate>
  TAILGP_TILE void multiply(int tile, const Tile& y) {
    TAILGP_UNROLL_ENTRIES
    for (const int k : kInnerOrder) {
      each([&](int r, int s) { rows_[r][s] = update<kUpdate>(across(cells(r, tile), k), y.at[s][k], rows_[r][s]); });
    }
  }

  /// Multiplies it by L^-T, by substitution.
  TAILGP_TILE void solve(const Pivots& pivots) {
    TAILGP_UNROLL_ENTRIES
    for (int k = 0; k < 7; ++k) {
      TAILGP_UNROLL
      for (auto& row : rows_) {
        const Real solved = splat(in_row(row[k / kRowsInSlice], k));
        TAILGP_UNROLL_ENTRIES
        for (int s = (k + 1) / kRowsInSlice; s < kSlices; ++s) {
          row[s] = math::fma(solved, down(pivots.multipliers[k], s), row[s]);
        }
      }
    }
    each([&](int r, int s) { rows_[r][s] *= down(pivots.scale, s); });
  }

 private:
  template <class F>
  TAILGP_TILE static void each(F f) {
    TAILGP_UNROLL_ENTRIES
    for (int e = 0; e < kRows * kSlices; ++e) f(e / kSlices, e % kSlices);
  }

  TAILGP_TILE Number* cells(int row, int tile) const { return lines_.data + row * lines_.stride + 8 * tile; }

  Lines lines_;
  Real rows_[kRows][kSlices] = {};
};

/// Calls f with a zero Strip for each group of lines.
template <class Team, class F>
TAILGP_TILE void for_each_strip(Team /*team*/, Lines lines, F f) {
  constexpr int kMost = kSlices < 4 ? 4 : 1;
  for (; lines.count >= kMost; lines = some(lines, kMost, lines.count - kMost)) f(Strip<kMost>(lines));
  if constexpr (kMost == 4) {
    if (lines.count == 3) f(Strip<3>(lines));
    if (lines.count == 2) f(Strip<2>(lines));
    if (lines.count == 1) f(Strip<1>(lines));
  }
}

}  // namespace tailgp::TAILGP_TARGET
