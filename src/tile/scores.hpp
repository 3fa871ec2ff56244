// The steps from a factored subject to its Record that do not depend on where its matrices live.
#pragma once

#include "tile/cholesky.hpp"
#include "tile/derivatives.hpp"

namespace tailgp::TAILGP_TARGET {

/// One subject in the course of a pass.
struct Subject {
  Covariance covariance;
  const Cells& cells;
  const Vectors& vectors;
  const Record& format;
  const Number* block;
  Number* record;

  TAILGP_TILE const Layout& layout() const { return covariance.model.layout; }
  TAILGP_TILE const Number* alpha() const { return vectors.solved.data; }
  TAILGP_TILE Number& quadratic_form(int psi) const { return record[Record::kScores + layout().fixed + psi]; }
  TAILGP_TILE Number& trace(int psi) const { return record[format.traces() + psi]; }
};

/// Fills the lines that are about to be whitened.
template <class Team, class Reader>
TAILGP_TILE void load_data(Team team, const Subject& subject, const Reader& read) {
  const Layout& layout = subject.layout();
  const int tiles = subject.cells.tiles;
  each_cell(team, tiles, [&](int first) {
    store(subject.vectors.whitened.data + first, residual(layout, subject.covariance.set, read, first));
  });
  copy_columns(team, tiles, subject.vectors.random(), read, layout.random_column());
  copy_columns(team, tiles, subject.vectors.fixed(), read, layout.fixed_column());
  team.sync();
}

/// Records all that follows from the whitened data, and sets out the lines that are then solved back.
template <class Team>
TAILGP_TILE void record_whitened(Team team, const Subject& subject) {
  const Vectors& vectors = subject.vectors;
  const Number* const z = vectors.whitened.data;
  if (team.member() == 0) {
    const Number value = log_determinant(vectors.squares, tiles_for(subject.cells.size));
    if (team.thread() == 0) subject.record[Record::kLogDeterminant] = value;
  }
  const int count = subject.format.has_gradient() ? 1 + vectors.random_count : vectors.data().count;
  TAILGP_ROLLED
  for (int r = team.thread(); r < count; r += team.threads()) {
    const bool random = r > 0 && subject.format.has_gradient();
    static_assert(Record::kScores == Record::kDistance + 1);
    (random ? vectors.random_scores[r - 1] : subject.record[Record::kDistance + r]) =
        dot(line(vectors.whitened, r), z, subject.cells.size);
  }
  if (!subject.format.has_gradient()) return;
  const double* const root = subject.covariance.set + subject.covariance.model.root_start();
  add_line(team, subject.cells.tiles, vectors.solved.data, 1, z, true);
  TAILGP_ROLLED
  for (int a = 0; a < vectors.restriction().count; ++a) {
    TAILGP_ROLLED
    for (int b = 0; b <= a; ++b) {
      add_line(team, subject.cells.tiles, line(vectors.restriction(), a), root[lower_index(a, b)],
               line(vectors.fixed(), b), b == 0);
    }
  }
  team.sync();
}

/// The Gram matrix of the whitened X and, at Depth::curvature, of the whitened Sigma_j alpha that follow it.
template <class Team>
TAILGP_TILE void record_gram_matrix(Team team, const Subject& subject) {
  if (subject.format.matrix_rows == 0) return;
  const Lines lines = subject.vectors.fixed();
  each_pair(team, lines.count + subject.vectors.derivatives().count, [&](int index, int a, int b) {
    subject.record[subject.format.matrix() + index] = dot(line(lines, a), line(lines, b), subject.cells.size);
  });
}

/// The scores of beta and D, which are products of lines.
template <class Team>
TAILGP_TILE void record_low_rank_scores(Team team, const Subject& subject) {
  const Layout& layout = subject.layout();
  const Vectors& vectors = subject.vectors;
  const int size = subject.cells.size;
  TAILGP_ROLLED
  for (int f = team.thread(); f < layout.fixed; f += team.threads()) {
    const Number* const x = subject.block + std::int64_t{layout.fixed_column() + f} * size;
    subject.record[Record::kScores + f] = dot(x, subject.alpha(), size);
  }
  each_pair(team, layout.random, [&](int index, int a, int b) {
    Number trace = dot(line(vectors.random(), a), line(vectors.random(), b), size);
    TAILGP_ROLLED
    for (int r = 0; r < vectors.restriction().count; ++r) {
      const Number* const solved = line(vectors.restriction(), r);
      trace -= dot(line(subject.cells.random, a), solved, size) * dot(line(subject.cells.random, b), solved, size);
    }
    const double places = a == b ? 1 : 2;
    subject.trace(layout.random_start() + index) = places * trace;
    subject.quadratic_form(layout.random_start() + index) =
        places * vectors.random_scores[a] * vectors.random_scores[b];
  });
}

TAILGP_TILE void clear(Spread<Sums> sums, int count) {
  TAILGP_ROLLED
  for (int index = 0; index < count; ++index) sums[index].clear();
}

/// The lower tiles among some rows and columns.
struct Region {
  int first_row, end_row, first_column, end_column;
};

/// Sums Sigma^-1 and alpha alpha' against each walked derivative over a region, into `totals`. `inverse(i, j)` is a
/// lower tile of Sigma^-1, and `sums` is room for two for each walked parameter.
template <class Inverse>
TAILGP_TILE void contract(Number* totals, const Subject& subject, const Inverse& inverse, Region region, Kept kept,
                          Spread<Sums> sums) {
  const int count = 2 * walked_count(subject.layout());
  const Lines restriction = subject.vectors.restriction();
  clear(sums, count);
  // The tiles below the diagonal come first, so that one doubling counts their mirror images.
  TAILGP_ROLLED
  for (int diagonal = 0; diagonal < 2; ++diagonal) {
    TAILGP_ROLLED
    for (int j = region.first_column; j < region.end_column; ++j) {
      const int begin = j + 1 - diagonal;
      const int end = diagonal != 0 && j < region.end_row ? j + 1 : region.end_row;
      TAILGP_ROLLED
      for (int i = begin > region.first_row ? begin : region.first_row; i < end; ++i) {
        const Tile& precision = inverse(i, j);
        Tile outer;
        TAILGP_EACH_ENTRY(s, c) outer.at[s][c] = down(subject.alpha() + 8 * i, s) * across(subject.alpha() + 8 * j, c);
        Tile restricted;
        if (restriction.count > 0) {
          restricted = precision;
          add_outer_products<Update::subtract>(restricted, restriction, i, restriction, j);
        }
        const Tile& weights = either(restriction.count > 0, restricted, precision);
        each_derivative(subject.covariance, subject.cells, i, j, kept, [&](int walked, const Tile& derivative) {
          sums[2 * walked].add(weights, derivative);
          sums[2 * walked + 1].add(outer, derivative);
        });
      }
    }
    if (diagonal != 0 || region.end_row == 1) continue;
    TAILGP_ROLLED
    for (int index = 0; index < count; ++index) sums[index].double_up();
  }
  TAILGP_ROLLED
  for (int index = 0; index < count; ++index) {
    const Number total = sums[index].total();
    if (tile_thread() == 0) totals[index] = total;
  }
}

/// Adds up the regions' totals.
template <class Team>
TAILGP_TILE void record_walked_scores(Team team, const Subject& subject, int regions) {
  const int count = 2 * walked_count(subject.layout());
  TAILGP_ROLLED
  for (int index = team.thread(); index < count; index += team.threads()) {
    Number total{};
    for (int region = 0; region < regions; ++region) {
      total += subject.vectors.partial_sums[std::int64_t{region} * count + index];
    }
    const int psi = walked_to_psi(subject.layout(), index / 2);
    (index % 2 == 0 ? subject.trace(psi) : subject.quadratic_form(psi)) = total * subject.covariance.unit(index / 2);
  }
}

/// Tile row i of Sigma_j x for each entry j of psi, into line j of `products`. `random_scores` is Z' x.
TAILGP_TILE void multiply_by_derivatives(Lines products, const Covariance& covariance, const Cells& cells, int i,
                                         const Number* x, const Number* random_scores, Kept kept, Spread<Sums> sums) {
  const Layout& layout = covariance.model.layout;
  clear(sums, walked_count(layout));
  TAILGP_ROLLED
  for (int j = 0; j < tiles_for(cells.size); ++j) {
    Tile spread;
    TAILGP_EACH_ENTRY(s, c) spread.at[s][c] = across(x + 8 * j, c);
    each_derivative(covariance, cells, i, j, kept,
                    [&](int walked, const Tile& derivative) { sums[walked].add(spread, derivative); });
  }
  TAILGP_EACH_SLICE(s) {
    TAILGP_ROLLED
    for (int walked = 0; walked < walked_count(layout); ++walked) {
      const Real product = sum_pairs(sums[walked].at[s]) * covariance.unit(walked) * down(cells.live + 8 * i, s);
      store_down(line(products, walked_to_psi(layout, walked)) + 8 * i, s, product);
    }
    TAILGP_ROLLED
    for (int a = 0; a < layout.random; ++a) {
      TAILGP_ROLLED
      for (int b = 0; b <= a; ++b) {
        Real product = down(line(cells.random, a) + 8 * i, s) * random_scores[b];
        if (a != b) product += down(line(cells.random, b) + 8 * i, s) * random_scores[a];
        store_down(line(products, layout.random_start() + lower_index(a, b)) + 8 * i, s, product);
      }
    }
  }
}

}  // namespace tailgp::TAILGP_TARGET
