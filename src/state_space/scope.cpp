#include "state_space/scope.hpp"

#include <fmt/core.h>

#include "model/shapes.hpp"

namespace tailgp {
namespace {

/// nu - 1/2, or -1 for a shape that is no Markov chain.
int order_of(const Kernel::Term& term) {
  const double nu = Shapes::kTraits[term.factors.front().shape].smoothness;
  return nu == 0.5 || nu == 1.5 || nu == 2.5 ? static_cast<int>(nu) : -1;
}

}  // namespace

std::optional<std::string> obstacle_to_state_space(const Structure& structure) {
  const Layout& layout = structure.layout;
  if (layout.outputs > 1) return fmt::format("it takes one response, and this model has {}", layout.outputs);
  if (layout.inputs > 1) return fmt::format("it takes one input, and this kernel has {}", layout.inputs);
  int states = layout.random;
  for (const Kernel::Term& term : structure.kernel.terms) {
    if (term.factors.size() > 1) return "it takes a sum of terms, and this kernel holds a product";
    if (order_of(term) < 0) {
      return fmt::format("it takes matern12, matern32 and matern52, and this kernel holds {}",
                         Shapes::kTraits[term.factors.front().shape].name);
    }
    states += order_of(term) + 2;
  }
  if (states <= StateForm::kMostStates) return std::nullopt;
  return fmt::format(
      "it takes {} states, and this model has {}: 2 for each matern12, 3 for each matern32, 4 for each matern52 and 1 "
      "for each random effect",
      StateForm::kMostStates, states);
}

StateForm state_form_of(const Structure& structure) {
  StateForm form{.random = structure.layout.random, .filtered = structure.layout.random};
  for (const Kernel::Term& term : structure.kernel.terms) {
    form.orders[form.terms++] = order_of(term);
    form.filtered += order_of(term) + 1;
  }
  return form;
}

double state_space_cost(const Design& design) {
  const StateForm form = state_form_of(*design.structure);
  // Measured on curvature passes. The time goes with the states, not their square, over the range that they can have.
  const double per_cell = (form.is_one_term() ? 400 : 800) * (form.states() + 0.5) + 60 * design.layout().fixed;
  return per_cell * static_cast<double>(design.cells() + 4 * design.subjects());
}

}  // namespace tailgp
