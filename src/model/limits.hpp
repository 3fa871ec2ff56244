// The stated limits of a model: far above real use, and low enough that a refusal comes at once.
#pragma once

#include <cstddef>

namespace tailgp::limits {

constexpr std::size_t kStringLength = 20'000;
constexpr std::size_t kExpressionLength = 500;
constexpr int kNesting = 32;
constexpr std::size_t kTerms = 2'000;
constexpr std::size_t kFixedColumns = 2'000;
constexpr std::size_t kRandomColumns = 64;
constexpr std::size_t kOutputs = 32;
constexpr std::size_t kKernelFactors = 64;
constexpr std::size_t kKernelInputs = 256;
constexpr std::size_t kKernelParameters = 1'000;

/// The information matrix holds fourth powers of the data, and sums of them.
constexpr double kLargestValue = 1e60;
constexpr double kSmallestScale = 1e-60;

}  // namespace tailgp::limits
