#include "inference/uncertainty.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "design/units.hpp"
#include "family/distributions.hpp"
#include "family/family.hpp"
#include "numerics/linear_algebra.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

/// An eigenvalue of the information, scaled to a unit diagonal, below which rounding decides it.
constexpr double kFlat = 1e-10;
/// An error beyond this on the unbounded scale gives an interval of more than eight decades, which says nothing.
constexpr double kWidestError = 5;

/// False for a parameter that is held or has dropped out of the model.
bool acts(const FitState& state, int index) {
  const Slot& slot = state.slots()[index];
  if (slot.held) return false;
  if (slot.kind == Slot::Kind::scale || slot.kind == Slot::Kind::extra) {
    return !state.vanished(state.structure->kernel.terms[slot.row]);
  }
  if (!state.optimum.on_boundary[index]) return true;
  if (slot.kind != Slot::Kind::random_covariance && slot.kind != Slot::Kind::output_covariance) return false;
  const int first = index - Layout::triangle(slot.row) - slot.column;
  const auto diagonal = [&](int row) { return state.theta()[first + Layout::triangle(row) + row]; };
  return diagonal(slot.row) > 0 && diagonal(slot.column) > 0;
}

std::vector<int> acting(const FitState& state, int begin, int end) {
  std::vector<int> slots;
  for (int index = begin; index < end; ++index) {
    if (acts(state, index)) slots.push_back(index);
  }
  return slots;
}

/// Inverts the block of the information that `slots` name. Its flat directions go to `flat` instead.
void invert(const Matrix& information, std::vector<int> slots, Matrix& covariance, Matrix& flat) {
  std::erase_if(slots, [&](int slot) {
    const bool empty = !(information(slot, slot) >= std::numeric_limits<double>::min());
    if (empty) flat(slot, slot) = std::numeric_limits<double>::infinity();
    return empty;
  });
  const std::size_t size = slots.size();
  std::vector<double> unit(size);
  for (std::size_t i = 0; i < size; ++i) unit[i] = 1 / std::sqrt(information(slots[i], slots[i]));
  Matrix scaled = submatrix(information, slots);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) scaled(i, j) = scaled(i, j) * unit[i] * unit[j];
  }

  const Eigensystem system = eigensystem(scaled);
  std::vector<double> direction(size);
  for (std::size_t k = 0; k < size; ++k) {
    const double length = 1 / std::sqrt(std::max(system.values[k], kFlat));
    for (std::size_t i = 0; i < size; ++i) direction[i] = system.vectors(i, k) * unit[i] * length;
    Matrix& sum = system.values[k] > kFlat ? covariance : flat;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) sum(slots[i], slots[j]) += direction[i] * direction[j];
    }
  }
}

double variance_of(const Quantity& quantity, const Matrix& covariance) {
  double sum = 0;
  for (const auto& [i, by_i] : quantity.gradient) {
    for (const auto& [j, by_j] : quantity.gradient) sum += by_i * covariance(i, j) * by_j;
  }
  return sum;
}

/// The number that lies `step` away from x on the unbounded scale.
double moved(double x, double step, Range range) {
  switch (range) {
    case Range::positive:
      return x * std::exp(step);
    case Range::share:
      return x / (x + (1 - x) * std::exp(-step));
    case Range::correlation:
      return std::tanh(std::atanh(x) + step);
    default:
      return x + step;
  }
}

template <class Predicate>
bool depends_on(const Quantity& quantity, Predicate predicate) {
  return std::any_of(quantity.gradient.begin(), quantity.gradient.end(),
                     [&](const auto& entry) { return predicate(entry.first); });
}

}  // namespace

Range range_of(const Structure& structure, int slot) {
  const Slot& meaning = structure.slots[slot];
  switch (meaning.kind) {
    case Slot::Kind::fixed:
      return Range::real;
    case Slot::Kind::output_covariance:
    case Slot::Kind::random_covariance:
      return meaning.row == meaning.column ? Range::positive : Range::real;
    case Slot::Kind::shape:
      return traits_of(structure.model.family).shapes[meaning.row].link == FamilyShape::Link::logit ? Range::share
                                                                                                    : Range::positive;
    default:
      return Range::positive;
  }
}

double unbounded_error(const Estimate& estimate, Range range) {
  const double x = estimate.estimate;
  switch (range) {
    case Range::positive:
      return estimate.se / x;
    case Range::share:
      return estimate.se / (x * (1 - x));
    case Range::correlation:
      return estimate.se / (1 - x * x);
    default:
      return estimate.se;
  }
}

Uncertainty::Uncertainty(const FitState& state, const InferenceOptions& options)
    : state_(state),
      user_(to_user(state.layout(), state.encoding, state.theta())),
      jacobian_(user_jacobian(state.layout(), state.encoding)),
      covariance_(user_.size(), user_.size()),
      flat_(user_.size(), user_.size()) {
  if (!(options.level > 0 && options.level < 1)) {
    throw InputError(
        fmt::format("The level of an interval lies between 0 and 1, like 0.95; {} does not.", options.level));
  }
  critical_value_ = -normal_quantile((1 - options.level) / 2);

  const auto& [expected, score_products] = state.information;
  const int fixed = state.layout().fixed, count = state.layout().parameters();
  const std::vector<int> all = acting(state, 0, count);
  // The scores sum to 0, so M subjects span at most M - 1 directions.
  const bool replicated = !score_products.empty() && state.data.subjects > std::ssize(all);
  available_ = !expected.empty() && (options.errors == Errors::expected || replicated);
  if (!available_) return;

  if (options.errors == Errors::outer_product) {
    invert(score_products, all, covariance_, flat_);
    return;
  }
  invert(expected, acting(state, 0, fixed), covariance_, flat_);
  invert(expected, acting(state, fixed, count), covariance_, flat_);
  if (options.errors == Errors::sandwich) covariance_ = congruence(covariance_, score_products);
}

bool Uncertainty::determines(const Quantity& quantity) const {
  const double variance = variance_of(quantity, covariance_);
  return available_ && std::isfinite(variance) && variance > 0 && variance_of(quantity, flat_) < variance;
}

Quantity Uncertainty::parameter(int slot) const {
  Quantity quantity{user_[slot]};
  for (int j = 0; j < std::ssize(user_); ++j) {
    if (jacobian_(slot, j) != 0 && !state_.slots()[j].held) quantity.gradient[j] = jacobian_(slot, j);
  }
  return quantity;
}

Estimate Uncertainty::estimate(std::string name, const Quantity& quantity, Range range) const {
  if (depends_on(quantity, [&](int slot) { return state_.optimum.on_boundary[slot]; })) {
    return {std::move(name), quantity.value, Standing::boundary};
  }
  return combination(std::move(name), quantity, range);
}

Estimate Uncertainty::combination(std::string name, const Quantity& quantity, Range range) const {
  const double x = quantity.value;
  if (quantity.gradient.empty()) return {std::move(name), x, Standing::held};
  if (!determines(quantity)) return {std::move(name), x, Standing::undetermined};

  Estimate result{std::move(name), x, Standing::estimated, std::sqrt(variance_of(quantity, covariance_))};
  const double error = unbounded_error(result, range);
  if (range != Range::real && !(error > 0 && error < kWidestError)) return {result.name, x, Standing::undetermined};
  result.lower = moved(x, -critical_value_ * error, range);
  result.upper = moved(x, critical_value_ * error, range);
  return result;
}

}  // namespace tailgp
