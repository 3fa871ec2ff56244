#include <algorithm>
#include <cmath>
#include <utility>

#include "family/family.hpp"
#include "search/ladder.hpp"
#include "search/starts.hpp"

namespace tailgp {
namespace {

using Kind = Space::Kind;

class Variations {
 public:
  Variations(const Space& space, const Effort& effort, const Theta& optimum)
      : space_(space),
        structure_(*space.structure),
        ladder_(space),
        rungs_(ladder_.rungs(effort.rung_ratio)),
        optimum_(optimum) {}

  std::vector<Candidate> all() && {
    const std::vector<Kernel::Term>& terms = structure_.kernel.terms;
    for (std::size_t t = 0; t < terms.size(); ++t) {
      if (terms.size() > 1 || optimum_[slot_of(terms[t].variance)] == 0) resettle(t);
      for (std::size_t other = 0; other < t; ++other) trade(terms[t], terms[other]);
    }
    for (const Space::Axis& axis : space_.axes) {
      const Slot& slot = structure_.slots[axis.slot];
      if (!space_.scales.entries[axis.slot].periods.empty()) {
        multiply_period(axis);
      } else if (axis.kind == Kind::positive && shares_term(slot)) {
        switch_input(axis);
      } else if (axis.noise && !terms.empty()) {
        switch_noise(axis);
      }
    }
    change_tails();
    return std::move(candidates_);
  }

 private:
  int slot_of(int position) const { return structure_.layout.fixed + position; }

  bool shares_term(const Slot& slot) const {
    const Kernel::Term& term = structure_.kernel.terms[slot.row];
    return term.factors.size() > 1 || term.factors[0].scales > 1;
  }

  template <class Change>
  void add(const Change& change) {
    Theta theta = optimum_;
    change(theta);
    space_.confine(theta);
    if (theta != optimum_) candidates_.push_back({std::move(theta), idea_});
  }

  /// Tries a term on the other rungs: one idea for those below its present height, one for those above.
  void resettle(std::size_t term) {
    std::vector<int> slots;
    for (const Space::Coupling& coupling : space_.couplings) {
      const int slot = space_.axes[coupling.parameter].slot;
      if (structure_.slots[slot].row == int(term)) slots.push_back(slot);
    }
    if (slots.empty()) return;
    const int variance = slot_of(structure_.kernel.terms[term].variance);
    const bool alive = optimum_[variance] > 0;
    const double present = alive ? ladder_.height(slots[0], optimum_[slots[0]]) : 0.5;
    bool above = false;
    for (int rung = 0; rung < rungs_; ++rung) {
      const double height = rung / (rungs_ - 1.0);
      if (height > present && !std::exchange(above, true)) ++idea_;
      if (alive && std::abs(height - present) * (rungs_ - 1) < 1) continue;
      for (const double size : {0.3, 0.02}) {
        add([&](Theta& theta) {
          for (const int slot : slots) theta[slot] = ladder_.value(slot, height);
          theta[variance] = size * ladder_.share(height) * space_.scales.entries[variance].typical;
        });
      }
    }
    ++idea_;
  }

  /// Two terms of different shapes on the same inputs exchange their variances and lengthscales.
  void trade(const Kernel::Term& a, const Kernel::Term& b) {
    const Kernel::Factor& first = a.factors[0];
    const Kernel::Factor& second = b.factors[0];
    if (first.inputs != second.inputs || first.scales != second.scales) return;
    if (first.shape == second.shape && first.smoothness == second.smoothness) return;
    const auto is_period = [&](const Kernel::Factor& factor) {
      return !space_.scales.entries[slot_of(factor.first_parameter)].periods.empty();
    };
    if (is_period(first) || is_period(second)) return;
    add([&](Theta& theta) {
      std::swap(theta[slot_of(a.variance)], theta[slot_of(b.variance)]);
      for (int j = 0; j < first.scales; ++j)
        std::swap(theta[slot_of(first.first_parameter + j)], theta[slot_of(second.first_parameter + j)]);
    });
    ++idea_;
  }

  void multiply_period(const Space::Axis& axis) {
    for (const double multiple : {0.5, 2.0, 3.0, 1 / 3.0}) add([&](Theta& theta) { theta[axis.slot] *= multiple; });
    ++idea_;
    for (const double period : space_.scales.entries[axis.slot].periods) {
      if (std::abs(std::log(period / optimum_[axis.slot])) > 0.02)
        add([&](Theta& theta) { theta[axis.slot] = period; });
    }
    ++idea_;
  }

  /// An input that plays no part gets one, and the other way round.
  void switch_input(const Space::Axis& axis) {
    const double top = ladder_.value(axis.slot, 1);
    const double present = optimum_[axis.slot];
    add([&](Theta& theta) { theta[axis.slot] = present > top ? ladder_.value(axis.slot, 0.3) : 10 * top; });
    ++idea_;
  }

  void switch_noise(const Space::Axis& axis) {
    const double ample = axis.typical * ladder_.roughness() / 2;
    add([&](Theta& theta) { theta[axis.slot] = theta[axis.slot] < ample / 10 ? ample : ample / 100; });
    ++idea_;
  }

  void change_tails() {
    const auto& starts = traits_of(structure_.model.family).starts;
    for (std::size_t k = 1; k < starts.size(); ++k, ++idea_) {
      add([&](Theta& theta) {
        std::copy_n(starts[k].begin(), structure_.layout.shapes, theta.begin() + structure_.layout.shape_start());
      });
    }
  }

  const Space& space_;
  const Structure& structure_;
  Ladder ladder_;
  int rungs_;
  const Theta& optimum_;
  std::vector<Candidate> candidates_;
  int idea_ = 0;
};

}  // namespace

std::vector<Candidate> variations_of(const Space& space, const Effort& effort, const Theta& optimum) {
  return Variations(space, effort, optimum).all();
}

}  // namespace tailgp
