// The QR factorisation of some columns of a design, with Q scaled to a mean square of 1.
#pragma once

#include <optional>
#include <vector>

#include "design/design.hpp"
#include "ranks/ranks.hpp"
#include "tailgp/matrix.hpp"

namespace tailgp {

class ThreadPool;

/// R for `count` columns from `first` on. It comes from Householder reflections, so a column's error is that of
/// rounding its entries, even where it is a billion times closer to another column than to 0.
Matrix triangle_of(const Design& design, int first, int count, ThreadPool& threads, Ranks ranks);

/// A column that is a combination of earlier ones, as far as rounding lets anyone tell.
struct Dependence {
  int column = 0;
  std::vector<int> earlier;  ///< none for a column of zeros
};

std::optional<Dependence> first_dependence(const Matrix& triangle);

/// Whether X leaves nothing of one output but rounding errors. X must be orthogonalised.
bool explains_response(const Design& design, int output, Ranks ranks);

/// The root mean square of each column that the triangle belongs to.
std::vector<double> column_scales(const Matrix& triangle);

/// Replaces the columns from `first` on by their product with triangle^-1. A row's result depends on that row alone.
void divide_by_triangle(Design& design, int first, const Matrix& triangle, ThreadPool& threads);

}  // namespace tailgp
