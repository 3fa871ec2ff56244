#include <cblas.h>
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "runner.hpp"
#include "tailgp/csv.hpp"
#include "tailgp/error.hpp"

namespace tailgp::bench {
namespace {

/// A line for each row, as soon as it is measured.
class Reporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override {
    for (const BackendInfo& backend : backends()) fmt::print("{:<8} {}\n", backend.name, backend.description);
    fmt::print("{:<8} {}\n\n{:<36}{:>12}{:>7}\n", "blas", openblas_get_config(), "case", "ms", "runs");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::string time = run.real_accumulated_time > 0 ? fmt::format("{:.3f}", run.GetAdjustedRealTime()) : "-";
      fmt::print("{:<36}{:>12}{:>7}  {}\n", run.run_name.function_name + ' ' + run.aggregate_name, time, run.iterations,
                 run.report_label);
    }
    std::fflush(stdout);
  }
};

void print_help() {
  fmt::print(
      "tailgp_bench [--full] [--shrink=N] [--table=FILE.csv] [Google Benchmark's options]\n"
      "  --full      give the CPU the GPU's sizes, which takes long\n"
      "  --shrink=N  divide all sizes, for a quick check\n"
      "  --table     use these rows, with the columns id, t, x1 to x5 and y, instead of drawing them\n"
      "To run one section: --benchmark_filter=^pass/\n\n");
  benchmark::PrintDefaultHelp();
}

/// From the arguments that Google Benchmark has left.
Settings settings_from(std::span<char*> arguments) {
  Settings settings;
  for (const std::string_view argument : arguments) {
    const char* value = argument.data() + (argument.find('=') + 1);
    if (argument == "--full") {
      settings.full = true;
    } else if (argument.starts_with("--shrink=") && std::atoi(value) > 0) {
      settings.shrink = std::atoi(value);
    } else if (argument.starts_with("--table=")) {
      settings.table = read_csv(value);
    } else {
      throw InputError(fmt::format("Cannot use {}. --help lists the options.", argument));
    }
  }
  return settings;
}

void add(Runner& runner, const Case& row, Backend backend) {
  const std::string name = row.name + (backend == Backend::cpu ? "/cpu" : "/cuda");
  const auto run = [&runner, &row, backend](benchmark::State& state) { runner.run(state, row, backend); };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseManualTime()->Unit(benchmark::kMillisecond);
}

int run_all(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  Runner runner(settings_from({argv + 1, argv + argc}));
  for (const Case& row : runner.cases()) {
    if (row.where != Where::gpu) add(runner, row, Backend::cpu);
    if (row.where != Where::cpu) add(runner, row, Backend::cuda);
  }
  Reporter reporter;
  const bool matched = benchmark::RunSpecifiedBenchmarks(&reporter) > 0;
  benchmark::Shutdown();
  return matched && !runner.failed() ? 0 : 1;
}

}  // namespace
}  // namespace tailgp::bench

int main(int argc, char** argv) try { return tailgp::bench::run_all(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
