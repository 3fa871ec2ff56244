// Which models the state-space solver takes, and what they cost.
#pragma once

#include <optional>
#include <string>

#include "design/design.hpp"
#include "state_space/form.hpp"

namespace tailgp {

/// Why the model has no state-space form, as a clause; nothing if it has one.
std::optional<std::string> obstacle_to_state_space(const Structure& structure);

/// For a model without an obstacle.
StateForm state_form_of(const Structure& structure);

/// As pass_cost, in operations of the dense solver that take as long.
double state_space_cost(const Design& design);

}  // namespace tailgp
