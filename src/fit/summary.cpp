#include "fit/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "family/distributions.hpp"
#include "fit/state.hpp"
#include "inference/estimates.hpp"
#include "tailgp/identifiability.hpp"

namespace tailgp {
namespace {

/// Four digits, or as many more as it takes to show two of the standard error's.
std::string number(double x, double se = 0) {
  const double ratio = se > 0 ? std::abs(x) / se : 0;
  const int digits = ratio > 1 ? static_cast<int>(std::min(std::log10(ratio), 14.0)) + 2 : 0;
  const int whole = std::abs(x) >= 1 && std::abs(x) < 1e7 ? static_cast<int>(std::log10(std::abs(x))) + 1 : 0;
  return fmt::format("{:.{}g}", x, std::max({4, digits, whole}));
}

void write_header(std::vector<Section>& page, const Fit& fit) {
  const Model& model = fit.model();
  const std::string method = model.reml ? "REML" : "maximum likelihood";
  Section& section = page.emplace_back();
  section.heading = fit.status() == Status::given
                        ? fmt::format("Family {}, at given parameters", name_of(model.family))
                        : fmt::format("Family {}, by {}: {}{}", name_of(model.family), method,
                                      fit.converged() ? "" : "NOT CONVERGED, ", name_of(fit.status()));
  state_model(section, model);
  if (fit.observations() > 0) {
    section.fact("data", fmt::format("{} of {}{}", counted(fit.observations(), "observation"),
                                     counted(fit.subjects(), "subject"),
                                     model.subject.empty() ? "" : " (" + model.subject + ")"));
  }
  if (std::isfinite(fit.loglik())) {
    section.fact("loglik", fmt::format("{:.3f}   AIC {:.2f}   BIC {:.2f}   {}", fit.loglik(), fit.aic(), fit.bic(),
                                       counted(fit.degrees_of_freedom(), "parameter")));
  }
  if (fit.passes() > 0) {
    section.fact("work",
                 fmt::format("{} solver on {}; passes: {:.0f}", name_of(fit.solver()), fit.backend(), fit.passes()));
  }
}

std::vector<Section::Row> rows_of(const std::vector<Estimate>& estimates, double level) {
  std::vector<Section::Row> rows{
      {"", "estimate", "std. error", fmt::format("{:g}%", 50 * (1 - level)), fmt::format("{:g}%", 50 * (1 + level))}};
  for (const Estimate& e : estimates) {
    if (e.standing == Standing::estimated) {
      rows.push_back({e.name, number(e.estimate, e.se), number(e.se), number(e.lower, e.se), number(e.upper, e.se)});
    } else {
      rows.push_back({e.name, number(e.estimate), std::string(name_of(e.standing))});
    }
  }
  return rows;
}

void write_mean(std::vector<Section>& page, const Uncertainty& uncertainty, const InferenceOptions& options) {
  const std::vector<Estimate> fixed = fixed_estimates(uncertainty);
  if (fixed.empty()) return;
  std::vector<Section::Row> rows = rows_of(fixed, options.level);
  rows.front().insert(rows.front().end(), {"z", "p"});
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (fixed[i].standing != Standing::estimated) continue;
    const double z = fixed[i].estimate / fixed[i].se;
    rows[i + 1].insert(rows[i + 1].end(), {fmt::format("{:.2f}", z), probability(chi_squared_tail(z * z, 1))});
  }
  page.push_back({.heading = options.errors == Errors::expected
                                 ? "Mean"
                                 : fmt::format("Mean, with {} errors", name_of(options.errors)),
                  .table = rows});

  rows = {{"", "df", "chi-squared", "p"}};
  for (const TermTest& test : wald_tests(uncertainty)) {
    if (test.df == 1) continue;  // its z says the same
    rows.push_back({test.name, std::to_string(test.df),
                    std::isnan(test.statistic) ? std::string(name_of(Standing::undetermined)) : number(test.statistic),
                    probability(test.p_value)});
  }
  if (rows.size() > 1) page.push_back({.heading = "Joint Wald tests", .table = rows});
}

void write_identifiability(std::vector<Section>& page, const Identifiability& report, double level) {
  Section& section = page.emplace_back();
  section.heading = fmt::format("Identifiability: smoothness nu = {}", report.smoothness);
  std::vector<Estimate> numbers = report.shares;
  numbers.insert(numbers.end(), report.microergodic.begin(), report.microergodic.end());
  if (!numbers.empty()) section.table = rows_of(numbers, level);
  if (!report.microergodic.empty()) {
    section.points.emplace_back(
        "m, the microergodic parameter, sums variance (sqrt(2 nu) / lengthscale)^(2 nu) over the roughest terms.");
  }
  section.points.insert(section.points.end(), report.verdict.begin(), report.verdict.end());
}

}  // namespace

std::string probability(double p) {
  if (std::isnan(p)) return "";
  return p < 1e-16 ? "<1e-16" : fmt::format("{:.2g}", p);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void state_model(Section& section, const Model& model) {
  section.fact("mean", model.mean);
  section.fact("kernel", model.kernel);
  section.fact("random", model.random);
  section.fact("error sd", model.error_sd);
}

std::vector<Section> summary_of(const Fit& fit, const InferenceOptions& options) {
  std::vector<Section> page;
  write_header(page, fit);
  if (const FitState& state = fit.state(); state.has_estimates()) {
    const Uncertainty uncertainty(state, options);
    write_mean(page, uncertainty, options);
    page.push_back({.heading = state.layout().shapes > 0 ? "Scale matrix and tails" : "Covariance",
                    .table = rows_of(covariance_estimates(uncertainty), options.level)});
    if (const auto report = identifiability(fit, options)) write_identifiability(page, *report, options.level);
  }
  if (auto notes = fit.notes(options.errors); !notes.empty())
    page.push_back({.heading = "Notes", .points = std::move(notes)});
  return page;
}

std::string Fit::summary(const InferenceOptions& options) const { return as_text(summary_of(*this, options)); }

}  // namespace tailgp
