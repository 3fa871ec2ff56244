#include "tailgp/kernel_theory.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "tailgp/error.hpp"

namespace tailgp {
namespace {

using Terms = std::vector<KernelTerm>;
using Names = std::vector<std::string>;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum Equivalence::Answer;

const Names kFive{"a", "b", "c", "d", "e"};

KernelTerm matern(double variance, double alpha, double nu, const Names& inputs = {"t"}) {
  return {variance, {{"matern", inputs, {std::sqrt(2 * nu) / alpha}, nu}}};
}

KernelTerm exponential(double variance, const std::vector<double>& lengthscale) {
  return {variance, {{"matern12", {"x", "y"}, lengthscale}}};
}

const Terms kSteps{matern(1.6, 4, 0.5), matern(1.2, 2, 1.5), matern(0.6, 1, 2.5)};
const Terms kLevel{matern(3.2, 2, 0.5), matern(1.2, 1, 0.5), matern(0.5, 4, 0.5)};

TEST(KernelTheory, CovarianceByLagSumsProducts) {
  const Terms kernel{
      {2, {{"se", {"x"}, {0.5}}, {.type = "periodic", .inputs = {"y"}, .lengthscale = {2}, .period = 3}}},
      {0.3, {{"matern", {"y", "x"}, {4, 0.1}, 0.5}}}};
  const std::vector<double> values = covariance_by_lag(kernel, std::vector{0.0, 0.0, 0.2, -1.0});
  const double periodic = std::exp(-2 * std::pow(std::sin(std::numbers::pi / 3), 2) / 4);
  EXPECT_EQ(inputs_of(kernel), (Names{"x", "y"}));
  EXPECT_DOUBLE_EQ(values.at(0), 2.3);
  EXPECT_NEAR(values.at(1), 2 * std::exp(-0.08) * periodic + 0.3 * std::exp(-std::hypot(0.25, 2)), 1e-14);
}

TEST(KernelTheory, SpectralDensityTransformsBackToTheCovariance) {
  const Terms kernel{{1.5, {{"matern", {"x", "y"}, {0.9, 1.4}, 4.2}}},
                     {0.4, {{"se", {"y"}, {0.7}}, {"matern", {"x"}, {1.1}, 6}}}};
  constexpr double kStep = 0.4;
  std::vector<double> grid;
  for (int i = -70; i <= 70; ++i) {
    for (int j = -70; j <= 70; ++j) grid.insert(grid.end(), {i * kStep, j * kStep});
  }
  const std::vector<double> density = spectral_density(kernel, grid);
  const std::vector lag{0.5, -0.8};
  double integral = 0;
  for (std::size_t i = 0; i < density.size(); ++i) {
    integral += density[i] * std::cos(grid[2 * i] * lag[0] + grid[2 * i + 1] * lag[1]) * kStep * kStep;
  }
  EXPECT_NEAR(integral, covariance_by_lag(kernel, lag).at(0), 1e-7);
}

TEST(KernelTheory, TheRoughestTermWithAVarianceSetsTheSmoothness) {
  EXPECT_EQ(effective_smoothness({matern(1e-30, 1, 0.5), matern(1, 1, 2.5)}), 0.5);
  EXPECT_EQ(effective_smoothness({matern(0, 1, 0.5), matern(1, 1, 2.5)}), 2.5);
  EXPECT_TRUE(std::isinf(effective_smoothness({{1, {{"se", {"t"}, {1}}}}})));
}

TEST(KernelTheory, SharesLeaveOutLinearTerms) {
  const std::vector<KernelQuantity> shares =
      variance_shares({matern(1, 1, 0.5), matern(3, 1, 1.5), {9, {{"linear", {"t"}}}}});
  EXPECT_EQ(shares.at(0).value, 0.25);
  EXPECT_THAT(shares.at(0).by_variance, testing::ElementsAre(3. / 16, -1. / 16, 0));
  EXPECT_TRUE(std::isnan(shares.at(2).value));
}

TEST(KernelTheory, MicroergodicParametersFollowTheTheorems) {
  const auto expect = [](const Terms& kernel, const std::vector<std::pair<std::string, double>>& expected) {
    const Microergodic found = microergodic(kernel);
    EXPECT_TRUE(found.covered) << found.reason;
    ASSERT_EQ(found.parameters.size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(found.parameters[i].name, expected[i].first);
      EXPECT_NEAR(found.parameters[i].value, expected[i].second, 1e-12);
    }
  };
  expect(kSteps, {{"m", 6.4}});
  expect(kLevel, {{"m", 9.6}});
  expect({matern(1, 2, 1.2), matern(1, 1, 2.2)}, {{"m", std::pow(2, 2.4)}});
  expect({exponential(2, {0.5, 4}), exponential(1, {1, 8})}, {{"m[x]", 5}, {"m[y]", 0.625}});
  expect({matern(3, 2, 0.5, kFive), matern(5, 1, 1.5, kFive)}, {{"m", 6}, {"m2", 5 - 0.5 * 6 * 4}});
  expect({matern(3, 2, 0.5, kFive), matern(5, 1, 0.5, kFive)}, {{"m", 11}, {"m2", 29}});
}

TEST(KernelTheory, NamesTheConditionThatFails) {
  const std::pair<Terms, std::string> cases[] = {
      {{}, "no Matern term"},
      {{matern(1, 1, 0.5), {1, {{"se", {"t"}, {1}}}}}, "term 2 is of another kind"},
      {{matern(1, 1, 0.5), matern(1, 1, 1.5, {"x"})}, "same inputs"},
      {{matern(1, 1, 0.5, {"a", "b", "c", "d"})}, "four inputs"},
      {{matern(1, 1, 0.5), matern(1, 1, 0.7)}, "term 2 has 0.7"},
      {{exponential(1, {1, 2}), exponential(1, {2, 1})}, "same proportions"},
      {{{1, {{"matern32", kFive, {1, 2, 3, 4, 5}}}}}, "isotropic"}};
  for (const auto& [kernel, reason] : cases) {
    EXPECT_FALSE(microergodic(kernel).covered);
    EXPECT_THAT(microergodic(kernel).reason, HasSubstr(reason));
    EXPECT_THROW(equivalent_matern(kernel), InputError);
  }
}

TEST(KernelTheory, GradientsMatchDifferences) {
  for (Terms kernel : {kSteps, kLevel, Terms{exponential(2, {0.5, 4}), exponential(1, {3})},
                       Terms{matern(3, 2, 0.8, kFive), matern(5, 1, 1.8, kFive)}}) {
    const std::vector<KernelQuantity> parameters = microergodic(kernel).parameters;
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      const auto slope = [&](double& entry) {
        const double centre = std::exchange(entry, entry * (1 + 1e-6));
        const double above = microergodic(kernel).parameters[p].value;
        entry = centre * (1 - 1e-6);
        const double below = microergodic(kernel).parameters[p].value;
        entry = centre;
        return (above - below) / (2e-6 * centre);
      };
      for (std::size_t term = 0; term < kernel.size(); ++term) {
        EXPECT_NEAR(parameters[p].by_variance[term], slope(kernel[term].variance), 1e-7);
        std::vector<double>& scales = kernel[term].factors[0].lengthscale;
        for (std::size_t j = 0; j < scales.size(); ++j)
          EXPECT_NEAR(parameters[p].by_lengthscale[term][j], slope(scales[j]), 1e-6);
      }
    }
  }
}

TEST(KernelTheory, EquivalenceIsAnsweredOnlyWhereItIsKnown) {
  const auto answer = [](const Terms& a, const Terms& b) {
    EXPECT_EQ(equivalence(a, b).answer, equivalence(b, a).answer);
    return equivalence(a, b).answer;
  };
  const Names four{"a", "b", "c", "d"};
  EXPECT_EQ(answer(kSteps, {{6.4, {{"matern12", {"t"}, {1}}}}}), yes);
  EXPECT_EQ(answer({exponential(2, {1, 3})}, {{4, {{"matern12", {"y", "x"}, {6, 2}}}}}), yes);
  EXPECT_EQ(answer({matern(1, 1e9, 40)}, {matern(std::exp2(80), 5e8, 40)}), yes);  // m overflows
  EXPECT_EQ(answer({matern(1, 1e9, 40)}, {matern(2, 1e9, 40)}), no);
  EXPECT_EQ(answer(kSteps, kLevel), no);
  EXPECT_EQ(answer(kSteps, {matern(6.4, 1, 1.5)}), no);
  EXPECT_EQ(answer({exponential(1, {1, 3})}, {exponential(1, {1})}), no);
  EXPECT_EQ(answer({matern(1, 1, 0.5, {"x"})}, {matern(1, 1, 0.5, {"y"})}), no);
  EXPECT_EQ(answer({matern(1, 2, 0.5, kFive)}, {matern(2, 1, 0.5, kFive)}), no);
  EXPECT_EQ(answer({matern(1, 2, 0.5, kFive), matern(3, 1, 1.5, kFive)}, {matern(2, 1, 0.5, kFive)}), not_covered);
  EXPECT_EQ(answer({matern(1, 2, 0.5, four)}, {matern(2, 1, 0.5, four)}), not_covered);
  EXPECT_EQ(answer({matern(1, 1, 0.5), matern(1, 1, 0.6)}, {matern(1, 1, 0.5)}), not_covered);
  EXPECT_EQ(answer({{1, {{"se", {"t"}, {1}}}}}, {{1, {{"se", {"t"}, {2}}}}}), not_covered);
}

TEST(KernelTheory, TheEquivalentMaternHasTheMixturesHighFrequencies) {
  for (const Terms& mixture : {kSteps, kLevel, Terms{exponential(2, {0.5, 4}), exponential(1, {1, 8})}}) {
    const Terms single{equivalent_matern(mixture)};
    const std::vector far{1e5, 3e5};
    EXPECT_NEAR(spectral_density(single, far).at(0) / spectral_density(mixture, far).at(0), 1, 1e-8);
    EXPECT_EQ(equivalence(single, mixture).answer, yes);
  }
}

TEST(KernelTheory, RefusesWhatItCannotAnswer) {
  const auto expect_refusal = [](const Terms& kernel, const std::string& cause) {
    EXPECT_THAT([&] { covariance_by_lag(kernel, std::vector{1.0}); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  expect_refusal({{1, {{"mattern", {"t"}, {1}}}}}, "is no kernel");
  expect_refusal({{1, {{"matern", {"t"}, {1}}}}}, "finite nu");
  expect_refusal({{1, {{"se", {"t"}, {1, 2}}}}}, "lengthscale");
  expect_refusal({{-1, {{"se", {"t"}, {1}}}}}, "variance");
  expect_refusal({{1, {{"linear", {"t"}}}}}, "both points");
  expect_refusal({exponential(1, {1})}, "2 inputs");
  EXPECT_THROW(spectral_density({matern(1, 1, 0.5), matern(1, 1, 0.5, {"x"})}, std::vector{1.0, 1.0}), InputError);
}

}  // namespace
}  // namespace tailgp
