// Matrices of tiles. Rows are contiguous, since products run along them, and a triangle holds its diagonal blocks
// whole.
#pragma once

#include "tile/arena.hpp"
#include "tile/entries.hpp"

namespace tailgp::TAILGP_TARGET {

/// As tiles_for, in whole blocks. The cells beyond a subject's are independent, with unit variance and no data.
template <class Team>
TAILGP_INLINE int padded_tiles(int size) {
  if constexpr (Team::kRegisterTiles > 0) return Team::kRegisterTiles;
  return (tiles_for(size) + Team::kBlock - 1) / Team::kBlock * Team::kBlock;
}

template <class T>
TAILGP_INLINE Spread<T> take_spread(Arena& arena, std::size_t count) {
  return {arena.take<T>(count * kTileThreads)};
}

TAILGP_INLINE LineSource lines_from(Arena& arena, int tiles) { return {arena, 8 * tiles + kLinePadding}; }

/// The tiles in the first `rows` rows of a lower triangle.
template <int kBlock>
TAILGP_INLINE int tiles_before(int rows) {
  const int blocks = rows / kBlock;
  return kBlock * (blocks + 1) * (rows + rows % kBlock) / 2;
}

template <int kBlock>
struct Lower {
  Spread<Tile> data;
  int size;

  TAILGP_INLINE static Lower take(Arena& arena, int tiles) {
    return {take_spread<Tile>(arena, tiles_before<kBlock>(tiles)), tiles};
  }
  TAILGP_TILE int tiles() const { return size; }
  TAILGP_TILE Tile& operator()(int i, int j) const { return data[tiles_before<kBlock>(i) + j]; }
};

/// A lower triangle turned by half a circle, with each row put back in ascending order.
template <int kBlock>
struct Upper {
  Spread<Tile> data;
  int size;

  TAILGP_INLINE static Upper take(Arena& arena, int tiles) { return {Lower<kBlock>::take(arena, tiles).data, tiles}; }
  TAILGP_TILE int tiles() const { return size; }
  TAILGP_TILE Tile& operator()(int i, int j) const { return data[tiles_before<kBlock>(size - i) - size + j]; }
};

struct Rectangle {
  Spread<Tile> data;
  int width;

  TAILGP_INLINE static Rectangle take(Arena& arena, int height, int width) {
    return {take_spread<Tile>(arena, std::size_t(height) * width), width};
  }
  TAILGP_TILE Tile& operator()(int i, int j) const { return data[i * width + j]; }
};

/// Loops over it are unrolled, so only the tiles that are in use at the time take up registers.
template <int kTiles>
struct InRegisters {
  Tile data[kTiles][kTiles] = {};

  TAILGP_TILE static int tiles() { return kTiles; }
  TAILGP_TILE Tile& operator()(int i, int j) { return data[i][j]; }
};

}  // namespace tailgp::TAILGP_TARGET
