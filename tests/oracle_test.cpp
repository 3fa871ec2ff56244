// The oracle judges everything else, so it is held to differences, closed forms and simulation.
#include "support/oracle.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/agreement.hpp"
#include "support/differences.hpp"
#include "support/oracle_family.hpp"
#include "support/problems.hpp"

namespace tailgp {
namespace {

TEST(Oracle, OneObservationFollowsTheCauchyDensity) {
  Problem problem = make_problem({.kernel = "", .sizes = {1}, .family = StudentT{1}, .fixed = 0, .random = 0});
  problem.psi(0) = 4;
  problem.column(0, Layout::kResponseColumn)[0] = 6;
  EXPECT_NEAR(oracle::pass(problem.design, Depth::value, problem.theta).loglik, -std::log(20 * std::numbers::pi),
              1e-15);
}

TEST(Oracle, GradientMatchesDifferences) {
  for (int seed = 1; seed <= 20; ++seed) {
    const Problem problem = make_problem(random_recipe(seed, 9));
    const auto loglik = [&](const Theta& theta) { return oracle::pass(problem.design, Depth::value, theta).loglik; };
    EXPECT_TRUE(agree(oracle::pass(problem.design, Depth::gradient, problem.theta).gradient,
                      differences(loglik, problem.theta), 1e-6))
        << "seed " << seed;
  }
}

TEST(Oracle, InformationConstantsMatchTheClosedFormsOfT) {
  const double nu = 4, n = 5, k = (nu + n) / (nu + n + 2);
  const InformationConstants constants = oracle::information_constants(StudentT{}, std::vector{nu}, n);
  EXPECT_NEAR(constants.d_g, k * n / 4, 1e-12);
  EXPECT_NEAR(constants.f_g, k * n * (n + 2) / 4, 1e-12);
  EXPECT_NEAR(constants.cross[0], -1 / ((nu + n) * (nu + n + 2)), 1e-12);
}

TEST(Oracle, InformationConstantsMatchAnotherQuadrature) {
  const InformationConstants slash = oracle::information_constants(Slash{}, std::vector{1.3}, 31);
  EXPECT_TRUE(agree(std::vector{slash.d_g, slash.cross[0], slash.shapes[0]},
                    std::vector{4.20945142, -0.02374559, 0.54390057}, 1e-8));
  const InformationConstants mixed = oracle::information_constants(Contaminated{}, std::vector{0.1, 0.2}, 5);
  EXPECT_TRUE(agree(mixed.shapes, std::vector{7.190519, -2.511502, 4.460649}, 1e-7));
}

TEST(Oracle, ExpectedInformationMatchesTheCovarianceOfSimulatedScores) {
  for (const Family& family : {Family(Slash{1.3}), Family(Contaminated{0.5, 0.2})}) {
    const Problem problem = draw_problem({.sizes = std::vector(5000, 4), .family = family, .fixed = 1, .random = 1});
    const Totals totals = oracle::pass(problem.design, Depth::information, problem.theta);
    for (std::size_t j = 0; j < problem.theta.size(); ++j) {
      for (std::size_t k = 0; k <= j; ++k) {
        const double scale = std::sqrt(totals.curvature(j, j) * totals.curvature(k, k));
        EXPECT_NEAR(totals.score_products(j, k) / scale, totals.curvature(j, k) / scale, 0.25) << j << ", " << k;
      }
    }
  }
}

}  // namespace
}  // namespace tailgp
