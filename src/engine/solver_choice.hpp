#pragma once

#include <compare>

#include "design/design.hpp"
#include "ranks/ranks.hpp"

namespace tailgp {

class Device;

/// Resolves Solver::automatic, from the design alone. Throws if the model names a solver that cannot compute it.
Solver solver_for(const Design& design, Ranks ranks = {});

/// Throws InputError, with the size and what to try, if a subject is too large for the device under that solver.
void check_memory(const Device& device, const Design& design, Solver solver);

/// What device_for should be told of a pass: pass_cost, or 0 for a few long series, which a GPU would only slow down.
double parallel_cost(const Design& design);

/// The items of one class go into one launch.
struct SizeClass {
  Solver solver;
  int bound;    ///< no item is larger
  bool shared;  ///< each item is several subjects

  auto operator<=>(const SizeClass&) const = default;  // NOLINT(modernize-use-nullptr): the generated `< 0`
};

SizeClass class_of(Solver solver, int size, int copies);

}  // namespace tailgp
