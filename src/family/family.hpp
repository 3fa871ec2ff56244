// What the host knows of the families.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "family/posterior.hpp"
#include "tailgp/family.hpp"

namespace tailgp {

struct FamilyShape {
  enum class Link { log, logit };

  std::string_view name;
  Link link;               ///< maps all values that the shape can take onto the real line
  double lowest, highest;  ///< the range of an estimate
  double normal_limit;     ///< the end of that range at which the family is the normal, for all that data can tell
};

struct FamilyTraits {
  std::string_view name;
  std::vector<FamilyShape> shapes;
  std::vector<std::array<double, kMostShapes>> starts;  ///< at least one; the most useful comes first
};

const FamilyTraits& traits_of(const Family& family);

/// For each shape, the value that is given. Throws for one that the family cannot take.
std::vector<std::optional<double>> held_shapes(const Family& family);

/// The same, and throws unless all are given.
std::vector<double> shape_values(const Family& family);

Family with_shapes(const Family& kind, std::span<const double> shapes);

/// The values that `kind` holds are not read. The size may be 0.
FamilyConstants family_constants(const Family& kind, std::span<const double> shapes, std::int64_t size);

/// posterior<true>, for host code that is not compiled for an instruction set.
Posterior host_posterior(const FamilyConstants& constants, double distance);

/// For a size of at least 1. Slash and contaminated take a quadrature.
InformationConstants information_constants(const FamilyConstants& constants);

}  // namespace tailgp
