// What the studies share: their command line, their tables of results, and a few summaries.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <tailgp/tailgp.hpp>
#include <vector>

namespace study {

struct Settings {
  bool quick = false;  ///< a few small replicates, to see that a study runs
  std::vector<tailgp::Table> files{};
  tailgp::Context context{};
};

/// A table that grows row by row.
class Results {
 public:
  explicit Results(std::vector<std::string> names) : names_(std::move(names)), cells_(names_.size()) {}

  template <class... Cells>
  void add(const Cells&... cells) {
    std::size_t column = 0;
    (cells_.at(column++).push_back(text_of(cells)), ...);
  }

  tailgp::Table table() const;

 private:
  template <class Cell>
  static std::string text_of(const Cell& cell) {
    std::ostringstream text;
    text << cell;
    return text.str();
  }

  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> cells_;
};

using Studies = std::map<std::string, std::function<Results(const Settings&)>>;

/// A whole program: `[--quick] [--data FILE]... STUDY...` prints each study's results as CSV.
int run(const Studies& studies, int argc, char** argv);

/// The columns `id` and `t`: `subjects` subjects, numbered from `first`, each at all of these times.
tailgp::Table cohort(int subjects, std::span<const double> times, int first = 0);

std::vector<double> even_steps(double from, double to, int count);

/// Between 0 and 1, and the same with every standard library.
std::vector<double> uniform_draws(std::size_t count, std::uint64_t seed);

tailgp::Table rows_where(const tailgp::Table& table, const std::function<bool(std::size_t row)>& wanted);

double mean(std::span<const double> values);
double standard_error(std::span<const double> values);
double median(std::vector<double> values);
double root_mean_square_error(std::span<const double> estimates, std::span<const double> truth);

}  // namespace study
