// The four simulations of Chen, Mu, Li and Li (2023). docs/mixture-study.md describes them and has their results.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "study.hpp"

namespace study {
namespace {

using namespace tailgp;

/// A term as the paper gives it: its argument is alpha times the lag.
KernelTerm matern(double nu, double weight, double variance, double alpha) {
  const char* const type = nu == 0.5 ? "matern12" : nu == 1.5 ? "matern32" : "matern52";
  return {weight * variance, {{type, {"t"}, {std::sqrt(2 * nu) / alpha}}}};
}

struct Truth {
  std::vector<KernelTerm> kernel;
  double noise = 0;   ///< known to the fits
  Matrix outputs{};   ///< A, if there are two
  double jitter = 0;  ///< of the inputs, times their number

  Model model(const char* subject = "") const {
    Model model{.mean = outputs.empty() ? "y ~ 0" : "cbind(y, z) ~ 0", .subject = subject, .noise = noise};
    for (const KernelTerm& term : kernel)
      model.kernel += (model.kernel.empty() ? "" : " + ") + term.factors[0].type + "(t)";
    return model;
  }

  Fit on(const Table& design) const {
    return fit_at(model("id"), design, {.kernel = kernel, .output_covariance = outputs});
  }

  /// Independent paths between -10 and 10.
  Table draw(int paths, int points, const Context& context) const {
    std::vector<double> times = even_steps(-10, 10, points);
    const std::vector<double> draws = uniform_draws(points, points);
    for (int i = 0; i < points; ++i) times[i] += (2 * draws[i] - 1) * jitter / points;
    const Table design = cohort(paths, times);
    return simulate(on(design), design, {.seed = static_cast<std::uint64_t>(points), .context = context}).table;
  }
};

/// Simulation 1: the mixture, then each of its terms.
std::vector<std::pair<std::string, Truth>> mixture_and_terms() {
  return {{"mixture", {{matern(0.5, 0.03, 3, 1), matern(1.5, 0.33, 3, 1), matern(2.5, 0.63, 3, 1)}}},
          {"Matern 1/2", {{matern(0.5, 1, 3, 1)}}},
          {"Matern 3/2", {{matern(1.5, 1, 3, 1)}}},
          {"Matern 5/2", {{matern(2.5, 1, 3, 1)}}}};
}

/// Simulation 2.
Truth distinct_smoothness() {
  return {{matern(0.5, 0.1, 16, 4), matern(1.5, 0.3, 4, 2), matern(2.5, 0.6, 1, 1)}, 0.1, {}, 0.2};
}

/// Simulation 3. The kernel's variance of 10 goes into A, since only their product can be known.
Truth two_outputs() {
  Matrix a(2, 2);
  a(0, 0) = a(1, 1) = 50;
  a(0, 1) = a(1, 0) = 10;
  return {{matern(0.5, 1, 1, 1)}, 0.5, a, 0.2};
}

/// Simulation 4.
Truth equal_smoothness() {
  return {{matern(0.5, 0.2, 16, 2), matern(0.5, 0.3, 4, 1), matern(0.5, 0.5, 1, 4)}, 0.1, {}, 0.1};
}

Results paths(const Settings& settings) {
  Results results({"kernel", "t", "y"});
  for (const auto& [name, truth] : mixture_and_terms()) {
    const Table path = truth.draw(1, settings.quick ? 5 : 801, settings.context);
    const auto t = path["t"].numbers(), y = path["y"].numbers();
    for (std::size_t i = 0; i < t.size(); ++i) results.add(name, t[i], y[i]);
  }
  return results;
}

/// The mean square of third differences grows as the lag to the power 2 nu, for any nu below 3.
double measured_smoothness(std::span<const double> y) {
  const auto variation = [&](std::size_t lag) {
    std::vector<double> squares;
    for (std::size_t i = 0; i + 3 * lag < y.size(); ++i) {
      squares.push_back(std::pow(y[i + 3 * lag] - 3 * y[i + 2 * lag] + 3 * y[i + lag] - y[i], 2));
    }
    return mean(squares);
  };
  return std::log2(variation(2) / variation(1)) / 2;
}

Results smoothness(const Settings& settings) {
  const int count = settings.quick ? 2 : 100;
  const std::size_t points = 2001;
  Results results({"kernel", "paths", "theory", "measured", "se"});
  for (const auto& [name, truth] : mixture_and_terms()) {
    const Table table = truth.draw(count, points, settings.context);
    std::vector<double> measured(count);
    for (int i = 0; i < count; ++i) measured[i] = measured_smoothness(table["y"].numbers().subspan(i * points, points));
    results.add(name, count, effective_smoothness(truth.kernel), mean(measured), standard_error(measured));
  }
  return results;
}

/// The microergodic numbers, then the single parameters. Terms of one smoothness are numbered by their lengthscales.
std::vector<Estimate> numbers_of(const Fit& fit) {
  std::vector<Estimate> numbers = identifiability(fit).value().microergodic;
  Parameters parameters = fit.parameters();
  std::sort(parameters.kernel.begin(), parameters.kernel.end(), [](const KernelTerm& a, const KernelTerm& b) {
    return std::tie(a.factors[0].type, a.factors[0].lengthscale) <
           std::tie(b.factors[0].type, b.factors[0].lengthscale);
  });
  const Matrix& a = parameters.output_covariance;
  for (std::size_t l = 0; l < parameters.kernel.size(); ++l) {
    const KernelTerm& term = parameters.kernel[l];
    numbers.push_back({"variance " + std::to_string(l + 1), term.variance * (a.empty() ? 1 : a(0, 0))});
    numbers.push_back({"lengthscale " + std::to_string(l + 1), term.factors[0].lengthscale[0]});
  }
  return numbers;
}

std::string verdict_of(const Fit& fit) {
  const Identifiability report = identifiability(fit).value();
  std::string text;
  for (const std::string& sentence : report.verdict) text += (text.empty() ? "" : " ") + sentence;
  return text;
}

/// How many replicates' reports say each thing, and how many of their intervals hold the first microergodic number.
struct Verdicts {
  int unconverged = 0, limited = 0, m_interpretable = 0, m_intervals = 0, m_covered = 0;

  void add(const Fit& fit, double true_m) {
    const Identifiability report = identifiability(fit).value();
    const Estimate& m = report.microergodic.front();
    unconverged += fit.converged() ? 0 : 1;
    limited += report.limited_by_domain ? 1 : 0;
    m_interpretable += static_cast<int>(std::count(report.interpretable.begin(), report.interpretable.end(), m.name));
    m_intervals += m.standing == Standing::estimated ? 1 : 0;
    m_covered += m.lower <= true_m && true_m <= m.upper ? 1 : 0;
  }
};

struct Size {
  int points, replicates;
};

/// Fits replicates on ever denser inputs. The verdict is that of the first replicate.
Results infill(const Truth& truth, std::vector<Size> sizes, const Settings& settings) {
  if (settings.quick) sizes = {{50, 2}};
  Results results({"points", "replicates", "unconverged", "limited_by_domain", "m_interpretable", "m_intervals",
                   "m_covered", "number", "truth", "median", "median_relative_error", "verdict"});
  for (const Size& size : sizes) {
    const Table data = truth.draw(size.replicates, size.points, settings.context);
    const std::vector<Estimate> expected = numbers_of(truth.on(cohort(1, even_steps(-10, 10, size.points))));
    const GroupFits fits = fit_each(truth.model(), data, "id", {settings.context});
    Verdicts seen;
    std::vector<std::vector<double>> estimates(expected.size()), errors(expected.size());
    for (std::size_t replicate = 0; replicate < fits.size(); ++replicate) {
      const Fit fit = fits.fit(replicate);
      seen.add(fit, expected.front().estimate);
      const std::vector<Estimate> numbers = numbers_of(fit);
      for (std::size_t j = 0; j < expected.size(); ++j) {
        estimates[j].push_back(numbers.at(j).estimate);
        errors[j].push_back(std::abs(numbers[j].estimate / expected[j].estimate - 1));
      }
    }
    for (std::size_t j = 0; j < expected.size(); ++j) {
      results.add(size.points, size.replicates, seen.unconverged, seen.limited, seen.m_interpretable, seen.m_intervals,
                  seen.m_covered, expected[j].name, expected[j].estimate, median(estimates[j]), median(errors[j]),
                  j == 0 ? verdict_of(fits.fit(0)) : "");
    }
  }
  return results;
}

const std::vector<Size> kSeriesSizes = {{20, 100}, {50, 100}, {100, 100}, {500, 100}, {2000, 40}, {8000, 10}};

Results distinct(const Settings& settings) { return infill(distinct_smoothness(), kSeriesSizes, settings); }

Results outputs(const Settings& settings) {
  return infill(two_outputs(), {{50, 100}, {100, 100}, {200, 40}, {400, 40}, {2000, 4}}, settings);
}

Results equal(const Settings& settings) { return infill(equal_smoothness(), kSeriesSizes, settings); }

/// The same kernels and domain, with many independent subjects. The gain is in log-likelihood, over a climb from the
/// truth.
Results cohorts(const Settings& settings) {
  Results results({"simulation", "status", "gain", "parameter", "truth", "estimate", "se", "verdict"});
  int simulation = 2;
  for (const Truth& truth : {distinct_smoothness(), two_outputs(), equal_smoothness()}) {
    const Table data = truth.draw(settings.quick ? 10 : 500, settings.quick ? 20 : 100, settings.context);
    const Fit fitted = fit(truth.model("id"), data, {settings.context});
    const double gain = fitted.loglik() - fit(truth.model("id"), data, {settings.context, truth.on(data)}).loglik();
    const std::vector<Estimate> estimates = fitted.covariance_parameters();
    const std::vector<Estimate> expected = truth.on(data).covariance_parameters();
    for (std::size_t j = 0; j < estimates.size(); ++j) {
      results.add(simulation, name_of(fitted.status()), gain, estimates[j].name, expected[j].estimate,
                  estimates[j].estimate,
                  estimates[j].standing == Standing::estimated ? std::to_string(estimates[j].se) : "",
                  j == 0 ? verdict_of(fitted) : "");
    }
    ++simulation;
  }
  return results;
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) {
  using namespace study;
  return run({{"paths", paths},
              {"smoothness", smoothness},
              {"distinct", distinct},
              {"outputs", outputs},
              {"equal", equal},
              {"cohorts", cohorts}},
             argc, argv);
}
