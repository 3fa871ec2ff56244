#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailgp/context.hpp"
#include "tailgp/export.hpp"
#include "tailgp/fit.hpp"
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

  /// Replaces the modelled response (for `log(y) ~ t`, the logarithms) and keeps all else. There is a value for each
  /// row of the table, or with several outputs, row by row, for each output. Those that were left out stay out, and a
  /// value that is not finite in any other makes the results NaN.
  ///
  /// The array may be the host's or the GPU's, where it is read in the order of the context's stream. It goes straight
  /// to data that are resident there, and through the host only if they are streamed or on the CPU.
  void set_response(std::span<const double> values);

  /// As tailgp::fit, on the resident data. From the fit of the step before, it takes few passes:
  ///
  ///     likelihood.set_response(field);
  ///     current = likelihood.fit(current);
  ///
  /// The host reads the response once, for its scale. Throws InputError if tailgp::fit would refuse the table that this
  /// object was made from. Under Solver::vecchia, later evaluations keep the neighbours that the fit chose.
  Fit fit(const std::optional<Fit>& start = {}, const ProgressCallback& progress = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tailgp
