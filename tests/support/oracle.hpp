// The model, computed the slow and obvious way. It reads the product's data structures and calls none of its code.
#pragma once

#include <cstdint>
#include <span>

#include "engine/engine.hpp"

namespace tailgp::oracle {

/// The arithmetic of the matrices. Results are rounded to double at the end.
enum class Precision { plain, extended };

/// One subject's cells.
struct Cells {
  const Design& design;
  std::int64_t subject = 0;
};

/// Sigma.
Matrix covariance(Cells cells, std::span<const double> theta);

/// The covariance of one curve between two sets of its cells: process and random effects, with no noise.
Matrix cross_covariance(Cells rows, Cells columns, std::span<const double> theta);

/// The lower Cholesky factor, computed in long double; empty if the matrix is not positive definite.
Matrix cholesky(const Matrix& a);

/// a^-1 b for a positive definite a, computed in long double.
Matrix solve(const Matrix& a, const Matrix& b);

/// What Engine::pass must return. Depth::least_squares is answered as Depth::curvature. Under REML the curvature and
/// the scores' products are those of the unrestricted likelihood.
Totals pass(const Design& design, Depth depth, std::span<const double> theta, SubjectResults* subjects = nullptr,
            Precision precision = Precision::plain);

}  // namespace tailgp::oracle
