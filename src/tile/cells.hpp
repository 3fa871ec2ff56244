// From a subject's block to its Cells.
#pragma once

#include "tile/matrices.hpp"

namespace tailgp::TAILGP_TARGET {

/// Reads the columns of a subject's block. Other sources of cells offer the same call.
struct BlockReader {
  const Number* block;
  int size;

  /// The cells from `first` on, and zero beyond the last.
  TAILGP_TILE Real operator()(int column, int first) const {
    return load_cells(block + std::int64_t{column} * size, first, size);
  }
};

/// The place of entry (a, b) of a symmetric matrix in its lower triangle.
TAILGP_INLINE int lower_index(int a, int b) { return a > b ? Layout::triangle(a) + b : Layout::triangle(b) + a; }

/// Calls f(index, a, b) for this thread's share of a lower triangle.
template <class Team, class F>
TAILGP_TILE void each_pair(Team team, int rows, F f) {
  int a = 0;
  TAILGP_ROLLED
  for (int index = team.thread(); index < Layout::triangle(rows); index += team.threads()) {
    while (Layout::triangle(a + 1) <= index) ++a;
    f(index, a, index - Layout::triangle(a));
  }
}

/// Calls f(first) for this thread's share of a line.
template <class Team, class F>
TAILGP_TILE void each_cell(Team team, int tiles, F f) {
  TAILGP_ROLLED
  for (int first = team.first_cell(); first < 8 * tiles; first += team.cell_step()) f(first);
}

template <class Reader>
TAILGP_TILE void copy_columns(Lines lines, const Reader& read, int first_column, int first) {
  TAILGP_ROLLED
  for (int r = 0; r < lines.count; ++r) store(line(lines, r) + first, read(first_column + r, first));
}

/// loadings = symmetric * lines, at the cells from `first` on.
TAILGP_TILE void mix(Lines loadings, const double* symmetric, Lines lines, int first) {
  TAILGP_ROLLED
  for (int a = 0; a < lines.count; ++a) {
    Real sum{};
    TAILGP_ROLLED
    for (int b = 0; b < lines.count; ++b) {
      sum = math::fma(splat(symmetric[lower_index(a, b)]), load(line(lines, b) + first), sum);
    }
    store(line(loadings, a) + first, sum);
  }
}

/// The line that is 1 at an output's cells and otherwise 0.
TAILGP_TILE const Number* cells_of_output(const Cells& cells, int output) {
  return cells.indicators.count > 0 ? line(cells.indicators, output) : cells.live;
}

template <class Team, class Reader>
TAILGP_TILE void load_covariates(Team team, const Cells& cells, const Layout& layout, const double* set,
                                 const Reader& read) {
  const double* const psi = set + layout.fixed;
  each_cell(team, cells.tiles, [&](int first) {
    copy_columns(cells.inputs, read, Layout::kInputColumn, first);
    copy_columns(cells.random, read, layout.random_column(), first);
    copy_columns(cells.indicators, read, layout.indicator_column(), first);
    mix(cells.random_loadings, psi + layout.random_start(), cells.random, first);
    mix(cells.output_loadings, psi + layout.output_start(), cells.indicators, first);
    const Real live = cells_from(first) < cells.size ? splat(1) : splat(0);
    store(cells.live + first, live);
    Real noise = 1.0 - live;
    if (layout.known_errors) noise += read(layout.error_column(), first);
    TAILGP_ROLLED
    for (int output = 0; output < layout.outputs; ++output) {
      noise = math::fma(splat(psi[layout.noise_start() + output]), load(cells_of_output(cells, output) + first), noise);
    }
    store(cells.noise + first, noise);
  });
  team.sync();
}

/// y - X beta at the cells from `first` on.
template <class Reader>
TAILGP_TILE Real residual(const Layout& layout, const double* beta, const Reader& read, int first) {
  Real value = read(Layout::kResponseColumn, first);
  for (int f = 0; f < layout.fixed; ++f)
    value = math::fma(read(layout.fixed_column() + f, first), splat(-beta[f]), value);
  return value;
}

}  // namespace tailgp::TAILGP_TARGET
