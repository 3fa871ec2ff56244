#pragma once

#include <vector>

#include "predict/kriging_solver.hpp"
#include "support/problems.hpp"

namespace tailgp {

/// All that a KrigingSolver gives for a design's first subject, with its second as the targets.
struct Kriged {
  std::vector<double> distance, random_scores, alpha, precisions, predictions, draws;
};

/// By the solver that the problem's model names. The response serves as the normals.
Kriged krige(Device& device, const Problem& problem);

/// The exact results, with draws from the Cholesky factor.
Kriged krige_by_the_oracle(const Problem& problem);

}  // namespace tailgp
