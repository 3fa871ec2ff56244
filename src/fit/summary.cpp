#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "family/distributions.hpp"
#include "fit/page.hpp"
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

std::string probability(double p) {
  if (std::isnan(p)) return "";
  return p < 1e-16 ? "<1e-16" : fmt::format("{:.2g}", p);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void write_header(Page& page, const Fit& fit) {
  const Model& model = fit.model();
  const std::string method = model.reml ? "REML" : "maximum likelihood";
  page.heading(fit.status() == Status::given
                   ? fmt::format("Family {}, at given parameters", name_of(model.family))
                   : fmt::format("Family {}, by {}: {}{}", name_of(model.family), method,
                                 fit.converged() ? "" : "NOT CONVERGED, ", name_of(fit.status())));
  page.paragraph(model.mean, "mean     ");
  page.paragraph(model.kernel, "kernel   ");
  page.paragraph(model.random, "random   ");
  page.paragraph(model.error_sd, "error sd ");
  if (fit.observations() > 0) {
    page.paragraph(
        fmt::format("{} of {}{}", counted(fit.observations(), "observation"), counted(fit.subjects(), "subject"),
                    model.subject.empty() ? "" : " (" + model.subject + ")"),
        "data     ");
  }
  if (std::isfinite(fit.loglik())) {
    page.paragraph(fmt::format("{:.3f}   AIC {:.2f}   BIC {:.2f}   {}", fit.loglik(), fit.aic(), fit.bic(),
                               counted(fit.degrees_of_freedom(), "parameter")),
                   "loglik   ");
  }
  if (fit.passes() > 0) {
    page.paragraph(fmt::format("{} solver on {}; passes: {:.0f}", name_of(fit.solver()), fit.backend(), fit.passes()),
                   "work     ");
  }
}

std::vector<Page::Row> rows_of(const std::vector<Estimate>& estimates, double level) {
  std::vector<Page::Row> rows{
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

void write_mean(Page& page, const Uncertainty& uncertainty, const InferenceOptions& options) {
  const std::vector<Estimate> fixed = fixed_estimates(uncertainty);
  if (fixed.empty()) return;
  std::vector<Page::Row> rows = rows_of(fixed, options.level);
  rows.front().insert(rows.front().end(), {"z", "p"});
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (fixed[i].standing != Standing::estimated) continue;
    const double z = fixed[i].estimate / fixed[i].se;
    rows[i + 1].insert(rows[i + 1].end(), {fmt::format("{:.2f}", z), probability(chi_squared_tail(z * z, 1))});
  }
  page.heading(options.errors == Errors::expected ? "Mean"
                                                  : fmt::format("Mean, with {} errors", name_of(options.errors)));
  page.table(rows);

  rows = {{"", "df", "chi-squared", "p"}};
  for (const TermTest& test : wald_tests(uncertainty)) {
    if (test.df == 1) continue;  // its z says the same
    rows.push_back({test.name, std::to_string(test.df),
                    std::isnan(test.statistic) ? std::string(name_of(Standing::undetermined)) : number(test.statistic),
                    probability(test.p_value)});
  }
  if (rows.size() == 1) return;
  page.heading("Joint Wald tests");
  page.table(rows);
}

void write_identifiability(Page& page, const Identifiability& report, double level) {
  page.heading(fmt::format("Identifiability: smoothness nu = {}", report.smoothness));
  std::vector<Estimate> numbers = report.shares;
  numbers.insert(numbers.end(), report.microergodic.begin(), report.microergodic.end());
  if (!numbers.empty()) page.table(rows_of(numbers, level));
  if (!report.microergodic.empty()) {
    page.paragraph(
        "m, the microergodic parameter, sums variance (sqrt(2 nu) / lengthscale)^(2 nu) over the roughest terms.",
        "- ");
  }
  for (const std::string& sentence : report.verdict) page.paragraph(sentence, "- ");
}

}  // namespace

std::string Fit::summary(const InferenceOptions& options) const {
  Page page;
  write_header(page, *this);
  if (state_->has_estimates()) {
    const Uncertainty uncertainty(*state_, options);
    write_mean(page, uncertainty, options);
    page.heading(state_->layout().shapes > 0 ? "Scale matrix and tails" : "Covariance");
    page.table(rows_of(covariance_estimates(uncertainty), options.level));
    if (const auto report = identifiability(*this, options)) write_identifiability(page, *report, options.level);
  }
  const std::vector<std::string> sentences = notes(options.errors);
  if (!sentences.empty()) page.heading("Notes");
  for (const std::string& sentence : sentences) page.paragraph(sentence, "- ");
  return std::move(page).text();
}

}  // namespace tailgp
