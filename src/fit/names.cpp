// The words for the enumerations in results.
#include <fmt/core.h>

#include <array>

#include "tailgp/error.hpp"
#include "tailgp/fit.hpp"

namespace tailgp {

std::string_view name_of(Status status) {
  constexpr std::array kNames{"converged", "step limit", "stalled", "cancelled", "failed", "given"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Solver solver) {
  constexpr std::array kNames{"auto", "dense", "state-space", "vecchia"};
  return kNames.at(static_cast<std::size_t>(solver));
}

std::string_view name_of(RandomStructure structure) { return structure == RandomStructure::full ? "full" : "diagonal"; }

std::string_view name_of(Standing standing) {
  constexpr std::array kNames{"estimated", "held", "on the boundary", "not determined"};
  return kNames.at(static_cast<std::size_t>(standing));
}

std::string_view name_of(Errors errors) {
  constexpr std::array kNames{"expected", "outer-product", "sandwich"};
  return kNames.at(static_cast<std::size_t>(errors));
}

Errors errors_named(std::string_view name) {
  for (const Errors errors : {Errors::expected, Errors::outer_product, Errors::sandwich}) {
    if (name == name_of(errors)) return errors;
  }
  throw InputError(
      fmt::format("There are no standard errors called \"{}\". Choose expected, outer-product or sandwich.", name));
}

}  // namespace tailgp
