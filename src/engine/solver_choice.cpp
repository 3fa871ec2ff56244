#include "engine/solver_choice.hpp"

#include <limits>

#include "engine/engine.hpp"
#include "jobs/batch.hpp"
#include "tailgp/error.hpp"

namespace tailgp {

Solver solver_for(const Design& design) {
  const Solver asked = design.structure->model.solver;
  if (asked == Solver::automatic || asked == Solver::dense) return Solver::dense;
  throw InputError("This build has the dense solver alone.");
}

SizeClass class_of(Solver solver, int size, int copies) {
  // Up to 64 cells, a GPU has a kernel for each count of tiles. Beyond, a class bounds the memory that a team is given.
  for (const int bound : {8, 16, 24, 32, 40, 48, 56, 64, 96, 128, 192, 320, kLargestFused}) {
    if (size <= bound) return {solver, bound, copies > 1};
  }
  return {solver, std::numeric_limits<int>::max(), copies > 1};
}

double pass_cost(const Design& design) {
  const Layout& layout = design.layout();
  double cost = 0;
  for (std::int64_t subject = 0; subject < design.subjects(); ++subject) {
    const double n = static_cast<double>(design.size(subject)) + 4;
    cost += n * n * (n + 30 * layout.kernel_parameters) + 4 * n * layout.fixed;
  }
  return cost;
}

}  // namespace tailgp
