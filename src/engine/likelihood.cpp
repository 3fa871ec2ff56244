#include "tailgp/likelihood.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <mutex>

#include "backend/resources.hpp"
#include "design/hashes.hpp"
#include "design/prepare.hpp"
#include "design/units.hpp"
#include "engine/engine.hpp"
#include "engine/response.hpp"
#include "engine/solver_choice.hpp"
#include "fit/state.hpp"
#include "tailgp/error.hpp"
#include "tailgp/table.hpp"

namespace tailgp {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// What a caller's optimiser or sampler is taken to need, when a backend is chosen for it.
constexpr double kExpectedPasses = 1000;

std::shared_ptr<Device> device_to_keep(const Design& design, const Context& context) {
  return device_for(context, kExpectedPasses * parallel_cost(design), design.values.size() * sizeof(double));
}

/// A table that a fit would refuse still has a likelihood.
Prepared prepare_leniently(const Model& model, const Table& table, const Context& context, std::string& refusal) {
  try {
    return prepare(model, table, Purpose::fit, context);
  } catch (const InputError& error) {
    refusal = error.what();
  }
  return prepare(model, table, Purpose::likelihood, context);
}

template <class T>
std::vector<T> by_appearance(std::vector<T> values, std::span<const std::int64_t> appearance) {
  std::vector<T> ordered(values.size());
  for (std::size_t m = 0; m < values.size(); ++m) ordered[appearance[m]] = std::move(values[m]);
  return ordered;
}

}  // namespace

struct Likelihood::State {
  State(const Model& model, const Table& table, const Context& where)
      : context(where),
        rows(table.rows()),
        prepared(prepare_leniently(model, table, context, refusal)),
        subjects(by_appearance(std::move(prepared.origin.subjects), prepared.origin.appearance)) {
    for (const Slot& slot : design.structure->slots) {
      names.push_back(slot.name);
      held.push_back(slot.held);
    }
  }

  Totals pass(Depth depth, std::span<const double> values, SubjectResults* results) {
    require_length(*design.structure, values);
    if (out_of_range(*design.structure, values) != nullptr) {
      Totals failure;
      failure.loglik = kNaN;
      return failure;
    }
    const Theta theta = to_engine(design.layout(), encoding, values);
    const std::scoped_lock lock(turn);
    return engine.pass(depth, theta, results);
  }

  const Context context;
  const std::size_t rows;
  std::string refusal;  ///< why the table cannot be fitted
  Prepared prepared;
  const Design& design = prepared.design;
  const Encoding& encoding = prepared.encoding;
  const std::vector<std::string> subjects;
  std::vector<std::string> names;
  std::vector<std::optional<double>> held;
  const std::shared_ptr<Device> device = device_to_keep(design, context);
  Engine engine{device, {&design}};
  Response response{prepared, *device, engine.resident_values()};
  std::mutex turn;
};

Likelihood::Likelihood(const Model& model, const Table& table, const Context& context)
    : state_(std::make_unique<State>(model, table, context)) {}

Likelihood::Likelihood(Likelihood&&) noexcept = default;
Likelihood& Likelihood::operator=(Likelihood&&) noexcept = default;
Likelihood::~Likelihood() = default;

const std::vector<std::string>& Likelihood::names() const { return state_->names; }
const std::vector<std::optional<double>>& Likelihood::held() const { return state_->held; }
const std::vector<std::string>& Likelihood::subjects() const { return state_->subjects; }
std::int64_t Likelihood::observations() const { return state_->design.cells(); }

std::vector<double> Likelihood::flatten(const Parameters& parameters) const {
  return tailgp::flatten(*state_->design.structure, parameters);
}

Parameters Likelihood::unflatten(std::span<const double> values) const {
  return tailgp::unflatten(*state_->design.structure, values);
}

double Likelihood::value(std::span<const double> values) const {
  return state_->pass(Depth::value, values, nullptr).loglik;
}

Evaluation Likelihood::evaluate(std::span<const double> values, const EvaluationOptions& options) const {
  SubjectResults results;
  const Totals totals = state_->pass(Depth::gradient, values, options.subjects ? &results : nullptr);
  if (std::isnan(totals.loglik)) {
    const std::vector<double> unknown(options.subjects ? subjects().size() : 0, kNaN);
    return {kNaN, std::vector<double>(values.size(), kNaN), unknown, unknown};
  }
  return {totals.loglik, gradient_to_user(state_->design.layout(), state_->encoding, totals.gradient),
          by_appearance(std::move(results.weight), state_->prepared.origin.appearance),
          by_appearance(std::move(results.distance), state_->prepared.origin.appearance)};
}

void Likelihood::set_response(std::span<const double> values) {
  const std::size_t wanted = state_->rows * state_->design.layout().outputs;
  if (values.size() != wanted) {
    throw InputError(fmt::format("The new response has {} values, but needs {}: one for each row and output.",
                                 values.size(), wanted));
  }
  const std::scoped_lock lock(state_->turn);
  state_->response.set(values, state_->context);
}

Fit Likelihood::fit(const std::optional<Fit>& start, const ProgressCallback& progress) {
  if (!state_->refusal.empty()) {
    throw InputError("This Likelihood was made from a table that cannot be fitted. " + state_->refusal);
  }
  const std::scoped_lock lock(state_->turn);
  state_->response.download();
  state_->response.require_fittable();
  renew_hashes(state_->prepared, state_->device->threads());
  state_->engine.follow_lengthscales(0, {});  // as in a new engine, so that no fit depends on an earlier one
  return fit_resident(state_->prepared, state_->device, state_->engine, start, progress);
}

}  // namespace tailgp
