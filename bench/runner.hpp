#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cases.hpp"

namespace tailgp::bench {

struct Settings {
  bool full = false;  ///< the CPU takes the GPU's sizes
  int shrink = 1;     ///< divides all sizes
  std::optional<Table> table{};
};

/// Times cases, and sets each beside the other backend and its unit. Whatever of those has not run yet is run for the
/// purpose, so that any filter works.
class Runner {
 public:
  explicit Runner(Settings settings) : settings_(std::move(settings)) {}

  const std::vector<Case>& cases() const { return cases_; }
  bool failed() const { return failed_; }

  /// Puts all but the time into the state's label.
  void run(benchmark::State& state, const Case& row, Backend backend);

 private:
  using Key = std::pair<std::string, Backend>;

  std::string reason_to_skip(const Case& row, Backend backend) const;
  bool runs_on_cpu(const Case& row) const;
  Cohort cohort_on(const Case& row, Backend backend) const;
  std::unique_ptr<Job> make_job(const Case& row, const Cohort& cohort, Backend backend) const;

  void measure(benchmark::State& state, const Case& row, Backend backend);
  double seconds_of(const std::string& name, Backend backend);
  std::string beside_unit(const Case& row, Backend backend);
  std::string beside_cpu(const Case& row);

  Settings settings_;
  std::vector<Case> cases_ = all_cases();
  BackendInfo gpu_ = backends().back();
  std::map<Key, double> seconds_;
  std::map<std::string, double> differences_;
  bool failed_ = false;

  // Google Benchmark calls again and again until it has enough iterations, so the latest job is kept.
  Key latest_;
  std::unique_ptr<Job> job_;
};

}  // namespace tailgp::bench
