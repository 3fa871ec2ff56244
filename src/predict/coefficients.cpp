#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "design/spline.hpp"
#include "inference/uncertainty.hpp"
#include "tailgp/error.hpp"
#include "tailgp/predict.hpp"

namespace tailgp {
namespace {

constexpr int kSteps = 100;

using Product = std::vector<Columns::Function>;

/// The columns of one output's X that are `cofactor` times a function of one spline, or `cofactor` alone.
struct Curve {
  int variable;
  Product cofactor;
  std::vector<std::pair<int, int>> columns;  ///< each with its function of the spline, or -1
};

bool same(const Product& a, const Product& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](auto x, auto y) { return x.variable == y.variable && x.index == y.index; });
}

/// A product of two splines is a surface, and is left out.
std::vector<Curve> curves_of(const FitState& state) {
  const std::vector<Product>& products = state.structure->fixed_columns.products;
  const auto is_spline = [&](Columns::Function f) { return !state.encoding.fixed.bases[f.variable].knots.empty(); };
  std::vector<Curve> curves;
  for (int column = 0; column < std::ssize(products); ++column) {
    Product cofactor = products[column];
    if (std::count_if(cofactor.begin(), cofactor.end(), is_spline) != 1) continue;
    const Columns::Function spline = *std::find_if(cofactor.begin(), cofactor.end(), is_spline);
    std::erase_if(cofactor, is_spline);
    auto curve = std::find_if(curves.begin(), curves.end(), [&](const Curve& other) {
      return other.variable == spline.variable && same(other.cofactor, cofactor);
    });
    if (curve == curves.end()) curve = curves.insert(curve, {spline.variable, cofactor, {}});
    curve->columns.emplace_back(column, spline.index);
  }
  for (Curve& curve : curves) {
    const auto alone = std::find_if(products.begin(), products.end(), [&](auto& p) { return same(p, curve.cofactor); });
    if (alone != products.end()) curve.columns.emplace_back(alone - products.begin(), -1);
  }
  return curves;
}

std::string name_of(const FitState& state, const Curve& curve, int output) {
  std::string name;
  for (const auto [variable, index] : curve.cofactor) {
    const std::vector<std::string>& levels = state.encoding.fixed.bases[variable].levels;
    name += (name.empty() ? "" : ":") + state.structure->mean.variables[variable].label;
    if (!levels.empty()) name += levels[index];
  }
  if (name.empty()) name = "(Intercept)";
  return state.layout().outputs > 1 ? state.structure->outputs[output] + ':' + name : name;
}

std::vector<double> grid_over(std::span<const double> knots) {
  std::vector<double> grid(kSteps + 1);
  for (int step = 0; step <= kSteps; ++step) grid[step] = std::lerp(knots.front(), knots.back(), 1.0 * step / kSteps);
  return grid;
}

Quantity value_at(const Uncertainty& uncertainty, const Curve& curve, int first_column, Spline::Values spline) {
  Quantity sum;
  for (const auto& [column, function] : curve.columns) {
    const int place = function - spline.first;
    if (function >= 0 && (place < 0 || place >= 4)) continue;
    const double weight = function < 0 ? 1 : spline.values[place];
    const Quantity coefficient = uncertainty.parameter(first_column + column);
    sum.value += weight * coefficient.value;
    for (const auto& [slot, slope] : coefficient.gradient) sum.gradient[slot] += weight * slope;
  }
  return sum;
}

/// What a reader should know of the places at which the curves were evaluated.
std::vector<std::string> notes_on_places(const FitState& state, std::span<const Curve> curves,
                                         std::span<const double> at) {
  std::vector<std::string> notes;
  const auto add = [&](std::string note) {
    if (std::count(notes.begin(), notes.end(), note) == 0) notes.push_back(std::move(note));
  };
  for (const Curve& curve : curves) {
    const Expression& argument = state.structure->mean.variables[curve.variable].argument;
    const std::vector<std::string>& dates = state.encoding.dates;
    if (std::count(dates.begin(), dates.end(), argument.column) > 0) {
      add(fmt::format("{} counts in days since 1970-01-01.", argument.text));
    }
    const std::vector<double>& knots = state.encoding.fixed.bases[curve.variable].knots;
    if (std::any_of(at.begin(), at.end(), [&](double x) { return x < knots.front() || x > knots.back(); })) {
      add(fmt::format(
          "The fitted data have {} from {:g} to {:g}. Beyond that, its spline is continued as a straight line.",
          argument.text, knots.front(), knots.back()));
    }
  }
  return notes;
}

}  // namespace

NotedTable functional_coefficients(const Fit& fit, const CoefficientOptions& options) {
  const FitState& state = usable(fit);
  const std::vector<Curve> curves = curves_of(state);
  if (curves.empty()) {
    throw InputError("No coefficient of this mean varies along a spline. One that does is written dose * bs(t, 6).");
  }
  if (!std::all_of(options.at.begin(), options.at.end(), [](double x) { return std::isfinite(x); })) {
    throw InputError("The places at which to evaluate the coefficients must be finite numbers.");
  }
  const Uncertainty uncertainty(state, options.inference);
  std::vector<std::string> names, variables;
  std::vector<double> at, estimate, sd, lower, upper;
  const int outputs = state.layout().outputs;
  for (int output = 0; output < outputs; ++output) {
    for (const Curve& curve : curves) {
      const std::vector<double>& knots = state.encoding.fixed.bases[curve.variable].knots;
      const Spline spline(knots);
      for (const double x : options.at.empty() ? grid_over(knots) : options.at) {
        const Quantity value = value_at(uncertainty, curve, output * state.layout().fixed / outputs, spline.at(x));
        const Estimate band = uncertainty.combination({}, value, Range::real);
        names.push_back(name_of(state, curve, output));
        variables.push_back(state.structure->mean.variables[curve.variable].argument.text);
        at.push_back(x);
        estimate.push_back(band.estimate);
        sd.push_back(band.se);
        lower.push_back(band.lower);
        upper.push_back(band.upper);
      }
    }
  }
  Table table({{"coefficient", names},
               {"variable", variables},
               {"at", at},
               {"estimate", estimate},
               {"sd", sd},
               {"lower", lower},
               {"upper", upper}});
  return {std::move(table), notes_on_places(state, curves, options.at)};
}

}  // namespace tailgp
