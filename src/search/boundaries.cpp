#include "search/boundaries.hpp"

#include <algorithm>

#include "search/tails.hpp"

namespace tailgp {
namespace {

/// With less, a cohort of a million subjects could hardly tell the tails from normal ones.
constexpr double kLeastDispersion = 1e-4;

}  // namespace

void mark_boundaries(const Space& space, const Climb& climb, Optimum& optimum) {
  const Structure& structure = *space.structure;
  optimum.on_boundary.assign(structure.slots.size(), false);
  for (std::size_t i = 0; i < space.axes.size(); ++i) {
    const Space::Axis& axis = space.axes[i];
    const Slot::Kind kind = structure.slots[axis.slot].kind;
    const bool bound = climb.on_boundary(i);
    if (kind == Slot::Kind::shape)
      optimum.normal_tails = tails_of(structure, optimum.theta).dispersion < kLeastDispersion;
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
