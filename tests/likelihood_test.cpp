#include "tailgp/likelihood.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "support/differences.hpp"
#include "support/refusal.hpp"
#include "tailgp/csv.hpp"

namespace tailgp {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::Pointwise;
using Numbers = std::vector<double>;

const double kLogTwoPi = std::log(2 * std::numbers::pi);

Table visits() { return parse_csv("id,t,y\nlong,1,2\nshort,3,1\nlong,2,5\n"); }

const Model kModel{.mean = "y ~ t", .subject = "id", .random = "t", .kernel = "matern12(t)", .family = StudentT{4}};
const Numbers kValues{0.5, 1, 2, 1, 1, 0.25, 0.5, 0.1, 4};

TEST(Likelihood, MatchesTheClosedFormInTheCallersUnitsAndOrder) {
  const Likelihood likelihood(kModel, visits());
  EXPECT_THAT(likelihood.names(),
              ElementsAre("(Intercept)", "t", "matern12(t).variance", "matern12(t).lengthscale",
                          "D[(Intercept), (Intercept)]", "D[t, (Intercept)]", "D[t, t]", "noise", "nu"));
  EXPECT_THAT(likelihood.subjects(), ElementsAre("long", "short"));
  EXPECT_EQ(likelihood.held().back(), 4);

  const auto sigma = [](double s, double t) {
    return 2 * std::exp(-std::abs(s - t)) + 1 + 0.25 * (s + t) + 0.5 * s * t + (s == t ? 0.1 : 0);
  };
  const double determinant = sigma(1, 1) * sigma(2, 2) - sigma(1, 2) * sigma(1, 2);
  const double d_long = (0.25 * sigma(2, 2) - 2.5 * sigma(1, 2) + 6.25 * sigma(1, 1)) / determinant;
  const double d_short = 6.25 / sigma(3, 3);
  const auto density = [](double n, double d) {
    return std::lgamma(2 + n / 2) - n / 2 * (kLogTwoPi + std::log(2)) - (2 + n / 2) * std::log1p(d / 4);
  };
  const double expected = density(2, d_long) + density(1, d_short) - std::log(determinant * sigma(3, 3)) / 2;

  const Evaluation result = likelihood.evaluate(kValues, {.subjects = true});
  EXPECT_NEAR(result.loglik, expected, 1e-12);
  EXPECT_NEAR(likelihood.value(likelihood.unflatten(kValues)), expected, 1e-12);
  EXPECT_THAT(result.distance, Pointwise(DoubleNear(1e-12), {d_long, d_short}));
  EXPECT_THAT(result.weight, Pointwise(DoubleNear(1e-12), {6 / (4 + d_long), 5 / (4 + d_short)}));
  const auto value = [&](const Numbers& values) { return likelihood.value(values); };
  EXPECT_THAT(result.gradient, Pointwise(DoubleNear(1e-7), differences(value, kValues)));
}

TEST(Likelihood, RestrictedValueBelongsToTheUsersColumns) {
  // At the least-squares slope, 15/14, with X'X = 14.
  const Likelihood likelihood({.mean = "y ~ 0 + t", .reml = true}, visits());
  EXPECT_NEAR(likelihood.value(Numbers{15. / 14, 1}), -kLogTwoPi - std::log(14) / 2 - (30 - 225. / 14) / 2, 1e-12);
}

TEST(Likelihood, TakesDataThatAFitWouldRefuse) {
  const Likelihood likelihood({.mean = "y ~ t + I(2*t)"}, parse_csv("t,y\n1,5\n"));
  EXPECT_NEAR(likelihood.value(Numbers{1, 1, 1, 1}), -(kLogTwoPi + 1) / 2, 1e-12);
}

TEST(Likelihood, BadValuesGiveNaNAndAWrongFormThrows) {
  const Likelihood likelihood(kModel, visits());
  for (const auto& [index, bad] : {std::pair(0, std::nan("")), {2, -1}, {3, 0}, {5, -50}, {7, -1e-3}, {8, 0}}) {
    Numbers values = kValues;
    values[index] = bad;
    const Evaluation result = likelihood.evaluate(values, {.subjects = true});
    EXPECT_THAT(result.loglik, IsNan()) << index;
    EXPECT_THAT(result.gradient, Each(IsNan()));
    EXPECT_THAT(result.weight, ElementsAre(IsNan(), IsNan()));
  }
  EXPECT_THAT(refusal([&] { likelihood.value(Numbers{1, 2}); }), HasSubstr("2 values, but the model has 9"));
  Parameters parameters = likelihood.unflatten(kValues);
  parameters.family = StudentT{};
  EXPECT_EQ(likelihood.flatten(parameters), kValues);
  parameters.noise_variance.clear();
  EXPECT_THAT(refusal([&] { likelihood.value(parameters); }), HasSubstr("lack a value for noise"));
}

}  // namespace
}  // namespace tailgp
