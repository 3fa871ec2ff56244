// The two applications of Chen, Mu, Li and Li (2023), on data files that the user names. docs/mixture-study.md says
// where to get them, and has the results. A quick run with no file makes up data of the same form.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "study.hpp"

namespace study {
namespace {

using namespace tailgp;

Table data_of(const Settings& settings, Table (*made_up)()) {
  if (!settings.files.empty()) return concatenate(settings.files);
  if (settings.quick) return made_up();
  throw InputError("This study reads its data from a CSV file. Name it with --data.");
}

/// A square picture, with grey(col, row) at each pixel.
Table picture(int side, const std::function<double(double, double)>& grey) {
  std::vector<double> cols, rows, greys;
  for (int row = 0; row < side; ++row) {
    for (int col = 0; col < side; ++col) {
      cols.push_back(col);
      rows.push_back(row);
      greys.push_back(grey(col, row));
    }
  }
  return Table({{"col", std::move(cols)}, {"row", std::move(rows)}, {"grey", std::move(greys)}});
}

Table ring() {
  return picture(10, [](double col, double row) { return 255 / (1 + std::pow(std::hypot(col - 4, row - 5) - 3, 2)); });
}

int side_of(const Table& image) { return static_cast<int>(std::lround(std::sqrt(static_cast<double>(image.rows())))); }

/// By bilinear interpolation between the pixels' centres.
Table enlarged(const Table& image, int side) {
  std::map<std::pair<double, double>, double> pixels;
  const auto cols = image["col"].numbers(), rows = image["row"].numbers(), greys = image["grey"].numbers();
  for (std::size_t i = 0; i < image.rows(); ++i) pixels[{cols[i], rows[i]}] = greys[i];
  const auto pixel = [&](double col, double row) {
    const auto found = pixels.find({col, row});
    if (found != pixels.end()) return found->second;
    throw InputError("The picture lacks a pixel. It must be square, with col and row counted from 0.");
  };
  const double old_side = side_of(image);
  const auto place = [&](double at) { return std::clamp((at + 0.5) * old_side / side - 0.5, 0.0, old_side - 1); };
  return picture(side, [&](double col, double row) {
    const double x = place(col), y = place(row);
    const auto along = [&](double at) {
      return std::lerp(pixel(std::floor(x), at), pixel(std::ceil(x), at), x - std::floor(x));
    };
    return std::lerp(along(std::floor(y)), along(std::ceil(y)), y - std::floor(y));
  });
}

/// A sum of Matern terms, as "12 32" names them.
std::string sum_of(const std::string& terms, const std::string& inputs) {
  std::string kernel;
  std::istringstream names(terms);
  for (std::string name; names >> name;) kernel.append(kernel.empty() ? "matern" : " + matern").append(name + inputs);
  return kernel;
}

/// The variance and lengthscale of each term.
std::string terms_of(const Fit& fit) {
  std::ostringstream text;
  text.precision(3);
  for (const KernelTerm& term : fit.parameters().kernel) {
    text << '(' << term.variance << "; " << term.factors[0].lengthscale[0] << ')';
  }
  return text.str();
}

/// The hole is a fifth of the side wide, and lies across the left stroke of a zero.
void fill_hole(Results& results, const Table& image, Solver solver, const Context& context) {
  const auto cols = image["col"].numbers(), rows = image["row"].numbers();
  const double side = side_of(image);
  const auto in_hole = [&](std::size_t i) {
    const double x = std::floor(100 * cols[i] / side), y = std::floor(100 * (rows[i] + 0.5) / side);
    return x >= 25 && x < 45 && y >= 40 && y < 60;
  };
  const Table hole = rows_where(image, in_hole), rest = rows_where(image, std::not_fn(in_hole));
  for (const char* terms : {"12", "12 32 52"}) {
    const Model model{
        .mean = "grey ~ 0", .kernel = sum_of(terms, "(col, row, isotropic=true)"), .noise = 0.01, .solver = solver};
    const Fit fitted = fit(model, rest, {context});
    const Prediction filled = predict(fitted, hole, {.given = rest, .context = context});
    results.add(rest.rows(), hole.rows(), name_of(fitted.solver()), terms, name_of(fitted.status()), fitted.loglik(),
                root_mean_square_error(filled.estimate, hole["grey"].numbers()), terms_of(fitted));
  }
}

Results digit(const Settings& settings) {
  const Table image = data_of(settings, ring);
  Results results({"points", "hole", "solver", "matern", "status", "loglik", "error", "terms"});
  fill_hole(results, image, Solver::dense, settings.context);
  fill_hole(results, enlarged(image, settings.quick ? 12 : 100), Solver::vecchia, settings.context);
  return results;
}

Table seasons() {
  const std::vector<double> years = even_steps(0, 4, 49);
  std::vector<double> co2 = uniform_draws(years.size(), 1);
  for (std::size_t i = 0; i < co2.size(); ++i) co2[i] += years[i] + 3 * std::sin(2 * std::numbers::pi * years[i]);
  return Table({{"year", years}, {"co2", std::move(co2)}});
}

/// The column `y` is `co2` less its mean.
Table centred_series(const Settings& settings) {
  const Table data = data_of(settings, seasons);
  const auto co2 = data["co2"].numbers();
  const double centre = mean(co2);
  std::vector<double> y;
  for (const double value : co2) y.push_back(value - centre);
  return Table({data["year"], {"y", std::move(y)}}, data.source());
}

Model series_model(const char* terms) { return {.mean = "y ~ 0", .kernel = sum_of(terms, "(year)")}; }

constexpr const char* kSeriesKernels[] = {"12", "32", "52", "12 32", "32 52", "12 32 52"};

Results co2(const Settings& settings) {
  const Table series = centred_series(settings);
  const int splits = settings.quick ? 2 : 10;
  Results results({"per_cent", "matern", "splits", "unconverged", "error", "se"});
  for (const int per_cent : settings.quick ? std::vector{50} : std::vector{5, 10, 25, 50, 75, 95}) {
    for (const char* terms : kSeriesKernels) {
      std::vector<double> errors;
      int unconverged = 0;
      for (int seed = 1; seed <= splits; ++seed) {
        const std::vector<double> draws = uniform_draws(series.rows(), seed);
        std::vector<double> sorted = draws;
        std::sort(sorted.begin(), sorted.end());
        const auto trains = [&](std::size_t row) { return draws[row] < sorted[sorted.size() * per_cent / 100]; };
        const Table training = rows_where(series, trains), test = rows_where(series, std::not_fn(trains));
        const Fit fitted = fit(series_model(terms), training, {settings.context});
        unconverged += fitted.converged() ? 0 : 1;
        const Prediction prediction = predict(fitted, test, {.given = training, .context = settings.context});
        errors.push_back(root_mean_square_error(prediction.estimate, test["y"].numbers()));
      }
      results.add(per_cent, terms, splits, unconverged, mean(errors), standard_error(errors));
    }
  }
  return results;
}

/// The whole series, by the default search and by one climb from the paper's starting values.
Results co2_optima(const Settings& settings) {
  const Table series = centred_series(settings);
  const std::map<std::string, std::pair<double, double>> starts = {
      {"matern12", {10, 0.25}}, {"matern32", {500, 10}}, {"matern52", {500, 10}}};
  Results results({"matern", "start", "status", "loglik", "noise", "terms"});
  for (const char* terms : kSeriesKernels) {
    const auto add = [&](const char* start, const Fit& fitted) {
      results.add(terms, start, name_of(fitted.status()), fitted.loglik(), fitted.parameters().noise_variance[0],
                  terms_of(fitted));
    };
    const Model model = series_model(terms);
    const Fit best = fit(model, series, {settings.context});
    add("default", best);
    Parameters start = best.parameters();
    start.noise_variance = {0.1};
    for (KernelTerm& term : start.kernel) {
      std::tie(term.variance, term.factors[0].lengthscale[0]) = starts.at(term.factors[0].type);
    }
    add("paper", fit(model, series, {settings.context, fit_at(model, series, start, settings.context)}));
  }
  return results;
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) {
  using namespace study;
  return run({{"digit", digit}, {"co2", co2}, {"co2-optima", co2_optima}}, argc, argv);
}
