#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "tailgp/export.hpp"

namespace tailgp {

// A family is the law of r, the one latent precision that scales all of a subject: y | r ~ N(X beta, Sigma / r).
// In a Model, a shape that is given is held and the others are estimated. In a result, all are given.

/// r = 1.
struct Normal {};

/// r ~ Gamma(nu / 2, rate nu / 2).
struct StudentT {
  std::optional<double> nu{};
};

/// r ~ Beta(nu, 1).
struct Slash {
  std::optional<double> nu{};
};

/// r = gamma with probability nu, and otherwise 1.
struct Contaminated {
  std::optional<double> nu{};
  std::optional<double> gamma{};
};

using Family = std::variant<Normal, StudentT, Slash, Contaminated>;

/// "normal", "t", "slash" or "contaminated".
TAILGP_API std::string_view name_of(const Family& family);

/// The inverse of name_of. Throws for an unknown name, and for a shape that the family lacks or cannot take.
TAILGP_API Family family_named(std::string_view name, std::optional<double> nu = {}, std::optional<double> gamma = {});

}  // namespace tailgp
