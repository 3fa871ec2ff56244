// Tiles of Sigma's derivatives.
#pragma once

#include "tile/covariance.hpp"

namespace tailgp::TAILGP_TARGET {

/// Tile (i, j) of z_a z_b' + z_b z_a', or of z_a z_a' alone: the derivative of Z D Z' by entry (a, b) of D.
TAILGP_TILE Tile pair_tile(Lines rows, int i, Lines columns, int j, int a, int b) {
  Tile tile{};
  add_outer_products<Update::add>(tile, some(rows, a, 1), i, some(columns, b, 1), j);
  if (a != b) add_outer_products<Update::add>(tile, some(rows, b, 1), i, some(columns, a, 1), j);
  return tile;
}

/// Calls use(parameter, tile) with the derivative by each entry of A, given one term's part of the kernel.
template <class Use>
TAILGP_TILE void each_output_derivative(const Layout& layout, const Place& place, const Tile& term, Use& use) {
  TAILGP_ROLLED
  for (int a = 0; a < layout.outputs; ++a) {
    TAILGP_ROLLED
    for (int b = 0; b <= a; ++b) {
      Tile tile = pair_tile(place.rows.indicators, place.i, place.columns.indicators, place.j, a, b);
      multiply_entries(tile, tile, term);
      use(layout.output_start() + lower_index(a, b), tile);
    }
  }
}

/// Calls use(parameter, tile) with the derivatives by one factor's parameters.
template <class Use>
TAILGP_TILE void each_factor_derivative(const Covariance& covariance, const FactorCode& factor, const Place& place,
                                        const Correlations& own, Use use) {
  if (factor.scales == 1) {
    use(factor.first_parameter, own.by_scale);
  } else {
    TAILGP_ROLLED
    for (int which = 0; which < factor.scales; ++which) {
      const Lag lag(covariance, factor, which, place);
      Tile tile;
      TAILGP_EACH_ENTRY (s, c) tile.at[s][c] = lag(s, c) * lag(s, c) * own.by_scale.at[s][c];
      use(factor.first_parameter + which, tile);
    }
  }
  if (factor.has_extra) use(factor.first_parameter + factor.scales, own.by_extra);
}

/// Calls use(parameter, tile) for the kernel's parameters and the entries of A.
template <class Use>
TAILGP_TILE void each_kernel_derivative(const Covariance& covariance, const Place& place, const Correlations* kept,
                                        Use use) {
  const ModelCode& model = covariance.model;
  const bool several = model.layout.outputs > 1;
  int first = 0;
  TAILGP_ROLLED
  for (int f = 0; f < model.factor_count; ++f) {
    const FactorCode& factor = model.factors[f];
    if (f == first + model.factors[first].term_size) first = f;
    const bool alone = factor.term_size == 1 && !several;
    // The term's other factors come first, so that the loop ends with this one's correlations at hand.
    Tile others;
    if (!alone)
      TAILGP_EACH_ENTRY (s, c) others.at[s][c] = splat(1);
    Correlations fresh;
    TAILGP_ROLLED
    for (int step = 1; step <= factor.term_size; ++step) {
      const int g = f + step - (f + step >= first + factor.term_size ? factor.term_size : 0);
      if (kept == nullptr) correlate(fresh, covariance, model.factors[g], place);
      if (g != f) multiply_entries(others, others, kept != nullptr ? kept[g].value : fresh.value);
    }
    const Correlations& own = kept != nullptr ? kept[f] : fresh;
    if (alone) {
      use(factor.variance, own.value);
      each_factor_derivative(covariance, factor, place, own, use);
      continue;
    }
    Tile tile;
    if (several) {
      TAILGP_EACH_ENTRY (s, c) {
        tile.at[s][c] = others.at[s][c] * own.value.at[s][c] * covariance.parameter(factor.variance);
      }
      if (f == first) each_output_derivative(model.layout, place, tile, use);
      multiply_entries(others, others, between_outputs(place));
    }
    const auto use_with_others = [&](int parameter, const Tile& derivative) {
      multiply_entries(tile, others, derivative);
      use(parameter, tile);
    };
    if (f == first) use_with_others(factor.variance, own.value);
    each_factor_derivative(covariance, factor, place, own, use_with_others);
  }
}

/// Calls use(walked parameter, tile) at tile (i, j) of a subject's Sigma. A parameter's tiles, added up and multiplied
/// by its unit, are the derivative there. The padding is not masked.
template <class Use>
TAILGP_TILE void each_derivative(const Covariance& covariance, const Cells& cells, int i, int j, Kept kept, Use use) {
  each_kernel_derivative(covariance, {cells, i, cells, j}, kept.at(i, j), use);
  if (i != j) return;
  TAILGP_ROLLED
  for (int output = 0; output < covariance.model.layout.outputs; ++output) {
    Tile tile{};
    add_diagonal(tile, cells_of_output(cells, output) + 8 * i);
    use(covariance.model.layout.random_start() + output, tile);
  }
}

}  // namespace tailgp::TAILGP_TARGET
