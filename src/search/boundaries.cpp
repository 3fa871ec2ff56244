#include "search/boundaries.hpp"

#include <algorithm>

#include "family/family.hpp"
#include "family/generators.hpp"

namespace tailgp {
namespace {

/// E[r] E[1/r] - 1 is 0 for the normal law. Below this, a cohort of a million subjects could not tell the difference.
constexpr double kLeastDispersion = 1e-4;

bool has_normal_tails(const Structure& structure, const Theta& theta) {
  const FamilyConstants prior =
      family_constants(structure.model.family, std::span(theta).subspan(structure.layout.shape_start()), 0);
  return posterior<false>(prior, 0).weight * inverse_weight(prior, 0) - 1 < kLeastDispersion;
}

}  // namespace

void mark_boundaries(const Space& space, const Climb& climb, Optimum& optimum) {
  const Structure& structure = *space.structure;
  optimum.on_boundary.assign(structure.slots.size(), false);
  for (std::size_t i = 0; i < space.axes.size(); ++i) {
    const Space::Axis& axis = space.axes[i];
    const Slot::Kind kind = structure.slots[axis.slot].kind;
    const bool bound = climb.on_boundary(i);
    if (kind == Slot::Kind::shape) optimum.normal_tails = has_normal_tails(structure, optimum.theta);
    optimum.on_boundary[axis.slot] = bound || (kind == Slot::Kind::shape && optimum.normal_tails);
    optimum.noise_at_floor |= axis.noise && bound && optimum.theta[axis.slot] > 0;
    if (kind == Slot::Kind::random_covariance && axis.kind == Space::Kind::amount && !bound) ++optimum.random_rank;
  }
  for (const Space::Block& block : space.blocks) {
    const auto entries = optimum.on_boundary.begin() + space.axes[block.first].slot;
    const auto end = entries + Layout::triangle(block.size);
    std::fill(entries, end, std::find(entries, end, true) != end);
  }
}

}  // namespace tailgp
