// The checks that make a model file safe to use. Each throws InputError with a clause that says what is wrong.
#pragma once

#include <string_view>

#include "fit/state.hpp"

namespace tailgp::store {

/// Refuses JSON that nests deeper than any model file, before it is parsed.
void check_nesting(std::string_view text);

/// Every size must be the structure's, and every value within its range.
void validate(const FitState& state);

}  // namespace tailgp::store
