#include "math/elementary.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace tailgp {
namespace {

/// The largest relative error of `ours` over draws that are uniform in [low, high].
template <class Ours, class Exact>
double worst_error(double low, double high, Ours ours, Exact exact) {
  std::mt19937_64 random(1);
  double worst = 0;
  for (int draw = 0; draw < 20000; ++draw) {
    const double x = std::uniform_real_distribution(low, high)(random);
    worst = std::max<double>(worst, std::abs(ours(x) / exact(static_cast<long double>(x)) - 1));
  }
  return worst;
}

TEST(Elementary, DecayIsWithinAnUlpOfLongDouble) {
  const auto ours = [](double x) { return math::decay(x); };
  const auto exact = [](long double x) { return std::exp(-x); };
  EXPECT_LT(worst_error(-700, 340, ours, exact), 0x1p-52);
  EXPECT_LT(worst_error(0, 1, ours, exact), 0x1p-52);
  EXPECT_EQ(math::decay(0.0), 1);
  EXPECT_LT(math::decay(math::kInfinity), 1e-150);
  EXPECT_TRUE(std::isnan(math::decay(math::kNotANumber)));
}

TEST(Elementary, LogarithmsAreWithinTwoUlpsOfLongDouble) {
  for (const double high : {1e-300, 0.5, 2.0, 1e300}) {
    EXPECT_LT(worst_error(0, high, math::log<double>, [](long double x) { return std::log(x); }), 0x1p-51);
    EXPECT_LT(worst_error(0, high, math::log1p<double>, [](long double x) { return std::log1p(x); }), 0x1p-51);
  }
  for (const double bad : {0.0, -1.0, math::kInfinity, math::kNotANumber}) EXPECT_TRUE(std::isnan(math::log(bad)));
}

TEST(Elementary, HalfTurnGivesTheSquaredSineAndTheDoubleAngle) {
  for (int step = -500; step < 500; ++step) {
    const double x = step * 0.0371;
    const auto [sine, cosine] = math::half_turn(x);
    const long double angle = std::numbers::pi_v<long double> * x;
    EXPECT_NEAR(sine * sine, std::pow(std::sin(angle), 2), 1e-15);
    EXPECT_NEAR(2 * sine * cosine, std::sin(2 * angle), 1e-15);
  }
}

}  // namespace
}  // namespace tailgp
