#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailgp/context.hpp"
#include "tailgp/export.hpp"
#include "tailgp/model.hpp"
#include "tailgp/parameters.hpp"

namespace tailgp {

class Table;

struct EvaluationOptions {
  bool subjects = false;  ///< also return each subject's weight and distance
};

struct Evaluation {
  double loglik = 0;               ///< with all constants; the restricted one if the model asks for REML
  std::vector<double> gradient{};  ///< in the order of Likelihood::names()
  std::vector<double> weight{};    ///< E[r | y], in the order of Likelihood::subjects()
  std::vector<double> distance{};  ///< (y - X beta)' Sigma^-1 (y - X beta), likewise
};

/// A model's log-likelihood as a function of its parameters, for callers with their own optimiser or sampler. The data
/// are prepared once and stay on the backend, so the table need not outlive it. Calls from several threads take turns.
///
/// A parameter vector holds plain values in the data's own units, in the order of names(): the coefficients, the
/// kernel's parameters, the lower triangles of A and D row by row, the noise variances and the family's shapes. An
/// entry off the diagonal stands for both of its places. Values that the model holds have their entries too, and what
/// the vector says counts.
///
/// A vector of the wrong length throws InputError. A value outside its range, or a subject's covariance that is not
/// positive definite, gives NaN in every result, so that an optimiser can step back.
class TAILGP_API Likelihood {
 public:
  Likelihood(const Model& model, const Table& table, const Context& context = {});
  Likelihood(Likelihood&&) noexcept;
  Likelihood& operator=(Likelihood&&) noexcept;
  ~Likelihood();

  const std::vector<std::string>& names() const;
  /// For each parameter, the value at which the model holds it, if it does.
  const std::vector<std::optional<double>>& held() const;
  /// The subjects' names, in order of first appearance in the table.
  const std::vector<std::string>& subjects() const;
  /// Observed values in use; rows with a missing value are left out.
  std::int64_t observations() const;

  /// Throws InputError unless the parameters have the model's form. What the model holds may be left empty.
  std::vector<double> flatten(const Parameters& parameters) const;
  Parameters unflatten(std::span<const double> values) const;

  /// The log-likelihood alone, which costs less than evaluate().
  double value(std::span<const double> values) const;
  double value(const Parameters& parameters) const { return value(flatten(parameters)); }

  Evaluation evaluate(std::span<const double> values, const EvaluationOptions& options = {}) const;
  Evaluation evaluate(const Parameters& parameters, const EvaluationOptions& options = {}) const {
    return evaluate(flatten(parameters), options);
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tailgp
