#include "study.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>

namespace study {

tailgp::Table Results::table() const {
  tailgp::Table table;
  for (std::size_t column = 0; column < names_.size(); ++column) table.add({names_[column], cells_[column]});
  return table;
}

int run(const Studies& studies, int argc, char** argv) try {
  Settings settings;
  std::vector<std::string> names;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--quick") {
      settings.quick = true;
    } else if (argument == "--data" && i + 1 < argc) {
      settings.files.push_back(tailgp::read_csv(argv[++i]));
    } else {
      names.push_back(argument);
    }
  }
  if (names.empty() || !std::all_of(names.begin(), names.end(), [&](auto& name) { return studies.contains(name); })) {
    std::cerr << "Usage: " << argv[0] << " [--quick] [--data FILE]... STUDY...\nThe studies are:";
    for (const auto& study : studies) std::cerr << ' ' << study.first;
    std::cerr << '\n';
    return 2;
  }
  for (const std::string& name : names) tailgp::write_csv(studies.at(name)(settings).table(), std::cout);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

tailgp::Table cohort(int subjects, std::span<const double> times, int first) {
  std::vector<double> id, t;
  for (int subject = first; subject < first + subjects; ++subject) {
    id.insert(id.end(), times.size(), subject);
    t.insert(t.end(), times.begin(), times.end());
  }
  return tailgp::Table({{"id", std::move(id)}, {"t", std::move(t)}});
}

std::vector<double> even_steps(double from, double to, int count) {
  std::vector<double> steps(count);
  for (int i = 0; i < count; ++i) steps[i] = from + (to - from) * i / (count - 1);
  return steps;
}

std::vector<double> uniform_draws(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<double> draws(count);
  for (double& draw : draws) draw = static_cast<double>(generator() >> 11) * 0x1p-53;
  return draws;
}

tailgp::Table rows_where(const tailgp::Table& table, const std::function<bool(std::size_t row)>& wanted) {
  std::vector<std::int64_t> rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (wanted(row)) rows.push_back(static_cast<std::int64_t>(row));
  }
  return table.select(std::move(rows));
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_error(std::span<const double> values) {
  const std::vector<double> centre(values.size(), mean(values));
  return root_mean_square_error(values, centre) / std::sqrt(static_cast<double>(values.size() - 1));
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double root_mean_square_error(std::span<const double> estimates, std::span<const double> truth) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) sum += (estimates[i] - truth[i]) * (estimates[i] - truth[i]);
  return std::sqrt(sum / static_cast<double>(truth.size()));
}

}  // namespace study
