#pragma once

#include <optional>
#include <string>

#include "tailgp/family.hpp"

namespace tailgp {

enum class RandomStructure { full, diagonal };

/// How a subject's covariance is factored.
enum class Solver {
  automatic,    ///< the faster exact one, by a rule that does not depend on the backend
  dense,        ///< Cholesky: any model, cubic in a subject's rows
  state_space,  ///< exact and linear, for sums of Matern 1/2, 3/2 and 5/2 on one input
  vecchia,      ///< approximate and linear: each row is conditioned on its nearest earlier neighbours
};

/// Subjects are independent, and y | r ~ N(X beta, (K + Z D Z' + noise I + diag(error_sd^2)) / r).
struct Model {
  std::string mean{};     ///< the response and X, as an R formula: "log(bili) ~ bs(years, 6) + trt"
  std::string subject{};  ///< the column that names each row's subject; without it, all rows are one subject
  std::string random{};   ///< Z: "1 + years"
  std::string kernel{};   ///< K: "matern32(years) + se(dose, lengthscale=2)"
  Family family{};
  RandomStructure random_structure = RandomStructure::full;
  std::optional<double> noise{};  ///< holds the noise variance at this value
  std::string error_sd{};         ///< the column of known measurement errors
  bool reml = false;              ///< restricted likelihood, for the normal family
  Solver solver = Solver::automatic;
  int neighbours = 30;  ///< for Solver::vecchia
};

}  // namespace tailgp
