// Tiles of Sigma.
#pragma once

#include "tile/correlation.hpp"

namespace tailgp::TAILGP_TARGET {

TAILGP_TILE void multiply_entries(Tile& out, const Tile& a, const Tile& b) {
  TAILGP_EACH_ENTRY(s, c) out.at[s][c] = a.at[s][c] * b.at[s][c];
}

TAILGP_TILE void add_multiple(Tile& sum, Real factor, const Tile& tile) {
  TAILGP_EACH_ENTRY(s, c) sum.at[s][c] = math::fma(factor, tile.at[s][c], sum.at[s][c]);
}

/// The entry of A for each pair of cells.
TAILGP_TILE Tile between_outputs(const Place& place) {
  Tile tile{};
  add_outer_products<Update::add>(tile, place.rows.output_loadings, place.i, place.columns.indicators, place.j);
  return tile;
}

/// The product of the factors of the term that begins at `first`.
TAILGP_STEP Tile product_of_term(const Covariance& covariance, int first, const Place& place, Correlations* kept) {
  const FactorCode* const factors = covariance.model.factors;
  Tile product = filled(1);
  TAILGP_ROLLED
  for (int f = first; f < first + factors[first].term_size; ++f) {
    Correlations fresh;
    Correlations& correlations = kept != nullptr ? kept[f] : fresh;
    correlate(correlations, covariance, factors[f], place);
    multiply_entries(product, product, correlations.value);
  }
  return product;
}

/// The covariance of process and random effects. `kept`, unless null, gets each factor's correlations.
TAILGP_TILE void signal_tile(Tile& out, const Covariance& covariance, const Place& place, Correlations* kept) {
  const ModelCode& model = covariance.model;
  TAILGP_EACH_ENTRY(s, c) out.at[s][c] = Real{};
  TAILGP_ROLLED
  for (int f = 0; f < model.factor_count; f += model.factors[f].term_size) {
    const Real variance = splat(covariance.parameter(model.factors[f].variance));
    if (covariance.products && model.factors[f].term_size > 1) {
      add_multiple(out, variance, product_of_term(covariance, f, place, kept));
      continue;
    }
    Correlations fresh;
    Correlations& correlations = kept != nullptr ? kept[f] : fresh;
    correlate(correlations, covariance, model.factors[f], place);
    add_multiple(out, variance, correlations.value);
  }
  if (covariance.products && model.layout.outputs > 1) multiply_entries(out, out, between_outputs(place));
  add_outer_products<Update::add>(out, place.rows.random_loadings, place.i, place.columns.random, place.j);
}

/// Tile (i, j) of a subject's Sigma, for j <= i.
TAILGP_TILE void sigma_tile(Tile& out, const Covariance& covariance, const Cells& cells, int i, int j,
                            Correlations* kept) {
  signal_tile(out, covariance, {cells, i, cells, j}, kept);
  if (8 * i + 8 > cells.size) {
    TAILGP_EACH_ENTRY(s, c) out.at[s][c] *= down(cells.live + 8 * i, s) * across(cells.live + 8 * j, c);
  }
  if (i == j) add_diagonal(out, cells.noise + 8 * i);
}

/// The correlations of a subject's lower tiles, where assembly keeps them for the derivatives.
struct Kept {
  Correlations* data;
  int factors;

  /// Beyond 16 tiles they would not stay in the cache, and cost little beside the factorisation.
  template <class Team>
  TAILGP_INLINE static Kept take(Arena& arena, const ModelCode& model, int tiles, bool wanted) {
    if (!Team::kKeepsCorrelations || !wanted || tiles > 16) return {};
    return {arena.take<Correlations>(std::size_t(Layout::triangle(tiles)) * model.factor_count), model.factor_count};
  }

  TAILGP_TILE Correlations* at(int i, int j) const {
    return data != nullptr && j <= i ? data + (Layout::triangle(i) + j) * factors : nullptr;
  }
};

template <class Team>
TAILGP_TILE void assemble(Team team, const Lower<Team::kBlock>& sigma, const Covariance& covariance, const Cells& cells,
                          Kept kept) {
  int turn = 0;
  TAILGP_ROLLED
  for (int i = 0; i < sigma.tiles(); ++i) {
    TAILGP_ROLLED
    for (int j = 0; j <= i; ++j) {
      if (team.takes(turn++)) sigma_tile(sigma(i, j), covariance, cells, i, j, kept.at(i, j));
    }
  }
  team.sync();
}

}  // namespace tailgp::TAILGP_TARGET
