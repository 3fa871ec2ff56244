// Comparisons of arrays and of passes, for EXPECT_TRUE.
#pragma once

#include <gtest/gtest.h>

#include <span>

#include "engine/engine.hpp"

namespace tailgp {

constexpr Depth kDepths[] = {Depth::value, Depth::least_squares, Depth::gradient, Depth::curvature, Depth::information};

/// The tolerance is relative to the largest expected magnitude. NaN agrees with nothing.
testing::AssertionResult agree(std::span<const double> actual, std::span<const double> expected, double tolerance);

/// Compares what the depth reaches.
testing::AssertionResult agree(const Totals& actual, const Totals& expected, Depth depth, const Layout& layout,
                               double tolerance);

testing::AssertionResult same_bits(std::span<const double> actual, std::span<const double> expected);
testing::AssertionResult same_bits(const Totals& actual, const Totals& expected);

}  // namespace tailgp
