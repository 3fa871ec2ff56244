#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "tailgp/context.hpp"
#include "tailgp/export.hpp"
#include "tailgp/family.hpp"

namespace tailgp {

/// The three building blocks of a pass, on their own, for many square matrices of mixed sizes. Make one for a list of
/// sizes and keep it: it holds the plan of the work, and none of the data.
///
///     const Batched batch(sizes);
///     std::vector<double> matrices(batch.entries());
///     std::vector<std::uint8_t> failed(batch.count());
///     batch.covariance("matern32(t)", std::vector{variance, lengthscale, noise}, times, matrices);
///     batch.cholesky(matrices, failed);
///
/// Matrices lie one after the other with no padding, each column by column. Every array but `parameters` may be in the
/// host's memory or the GPU's. Arrays on the GPU are used in place, and bring the work there; with Backend::cpu they
/// are refused. A call returns when its results are complete, and calls from several threads take turns.
///
/// All backends give the same bits, except in the Cholesky factors of more than 512 rows. An array of the wrong length
/// throws InputError.
class TAILGP_API Batched {
 public:
  /// The rows of each matrix; 0 is allowed.
  explicit Batched(std::span<const std::int64_t> sizes, const Context& context = {});
  Batched(Batched&&) noexcept;
  Batched& operator=(Batched&&) noexcept;
  ~Batched();

  /// The number of matrices, the sum of their sizes, and the sum of their squared sizes.
  std::size_t count() const;
  std::size_t rows() const;
  std::size_t entries() const;

  /// Fills both triangles of each matrix with K + noise I. `parameters` holds each term's variance and then its
  /// factors' parameters, as for Likelihood, and last the noise variance; values that the string gives must be repeated
  /// there. `inputs` holds rows() values for each column that the kernel names, in order of first use.
  void covariance(std::string_view kernel, std::span<const double> parameters, std::span<const double> inputs,
                  std::span<double> matrices) const;

  /// Overwrites each lower triangle with its Cholesky factor, and leaves what is above it alone. `failed` gets 1 for a
  /// matrix that is not finite and positive definite, whose lower triangle is then meaningless, and 0 for the others.
  void cholesky(std::span<double> matrices, std::span<std::uint8_t> failed) const;

  /// E[r | y] for subjects of these sizes, from their distances (y - mean)' Sigma^-1 (y - mean). The family's shapes
  /// must be given. A distance that is negative or not finite gives NaN.
  void weights(const Family& family, std::span<const double> distances, std::span<double> weights) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tailgp
