// On nearly singular matrices the engine must be about as accurate as a plain Cholesky factorisation in double. Long
// double is the truth. One rounding error may be small by luck, so errors are pooled over several draws.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "support/backends.hpp"
#include "support/oracle.hpp"
#include "support/problems.hpp"

namespace tailgp {
namespace {

struct Setting {
  const char* kernel;
  double variance, random_variance, noise;
  double cluster_width;  ///< the clusters are about a lengthscale apart
  int largest;           ///< long double is slow, so few settings reach the large sizes
  Solver solver = Solver::dense;
};

constexpr Setting kSettings[] = {
    {"se(t)", 1, 0, 1e-12, 1e-2, 520},
    {"matern52(t)", 1, 0, 1e-12, 1e-4, 130},
    {"matern32(t)", 1, 0, 1e-8, 1e-6, 70},
    {"se(t)", 1e-6, 1, 1e-8, 1, 200},
    {"matern52(t)", 1, 0, 1e-12, 1e-4, 70, Solver::state_space},
    {"matern32(t)", 1, 0, 1e-12, 1e-9, 70, Solver::state_space},
    {"matern32(t) + matern52(t)", 1, 0, 1e-10, 1e-4, 70, Solver::state_space},
    {"matern32(t)", 1e-6, 1, 1e-8, 1, 70, Solver::state_space},
};

struct Draw {
  Problem problem;
  std::vector<double> truth, plain;
};

std::vector<double> results_of(const Totals& totals) {
  std::vector<double> results = {totals.log_determinant, totals.distance};
  results.insert(results.end(), totals.gradient.begin(), totals.gradient.end());
  return results;
}

Draw draw(const Setting& setting, int size, std::uint64_t seed) {
  const int random = setting.random_variance > 0 ? 2 : 0;
  Problem problem = make_problem({.kernel = setting.kernel,
                                  .sizes = {size},
                                  .family = Normal{},
                                  .fixed = 1,
                                  .random = random,
                                  .solver = setting.solver,
                                  .seed = seed});
  const Layout& layout = problem.layout();
  for (double& time : problem.column(0, Layout::kInputColumn)) {
    time = std::floor(time) + (time - std::floor(time)) * setting.cluster_width;
  }
  problem.psi(0) = setting.variance;
  for (int k = layout.random_start(); k < layout.noise_start(); ++k) problem.psi(k) *= setting.random_variance;
  problem.psi(layout.noise_start()) = setting.noise;
  draw_responses(problem, seed);

  const auto in = [&](oracle::Precision precision) {
    return results_of(oracle::pass(problem.design, Depth::gradient, problem.theta, nullptr, precision));
  };
  return {problem, in(oracle::Precision::extended), in(oracle::Precision::plain)};
}

/// Kept, so that the backends share the oracle's work.
const std::vector<Draw>& draws_of(const Setting& setting, int size) {
  static std::map<std::pair<const Setting*, int>, std::vector<Draw>> all;
  std::vector<Draw>& draws = all[{&setting, size}];
  while (draws.size() < (size <= 70 ? 8U : 3U)) draws.push_back(draw(setting, size, 100 * size + draws.size()));
  return draws;
}

class Stability : public BackendTest {
 protected:
  static void expect_the_accuracy_of_plain_cholesky(const std::vector<Draw>& draws) {
    const std::size_t count = draws.front().truth.size();
    std::vector<double> our_error(count), plain_error(count);
    for (const Draw& draw : draws) {
      const auto ours = results_of(Engine(device(), {&draw.problem.design}).pass(Depth::gradient, draw.problem.theta));
      for (std::size_t k = 0; k < count; ++k) {
        const double last_bit = std::numeric_limits<double>::epsilon() * draw.truth[k];
        our_error[k] = std::hypot(our_error[k], ours[k] - draw.truth[k]);
        plain_error[k] = std::hypot(plain_error[k], draw.plain[k] - draw.truth[k], last_bit);
      }
    }
    for (std::size_t k = 0; k < count; ++k) {
      EXPECT_LE(our_error[k], 10 * plain_error[k]) << "entry " << k << " of log-determinant, distance and gradient";
    }
  }
};

TEST_P(Stability, ClusteredTimesAndTinyNoiseCostAtMostTenTimesTheErrorOfPlainCholesky) {
  for (const Setting& setting : kSettings) {
    for (const int size : {8, 27, 64, 70, 130, 200, 520}) {
      if (size > setting.largest) break;
      SCOPED_TRACE(testing::Message() << setting.kernel << ", noise " << setting.noise << ", " << size << " rows");
      expect_the_accuracy_of_plain_cholesky(draws_of(setting, size));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Stability, each_backend(), backend_name);

}  // namespace
}  // namespace tailgp
