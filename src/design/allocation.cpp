#include "design/allocation.hpp"

#include <fmt/core.h>

#include "backend/memory_budget.hpp"
#include "cpu/host.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

constexpr double kWorthAsking = 32 << 20;

}  // namespace

void require_host_memory(double bytes) {
  if (bytes < kWorthAsking) return;
  const double available = free_host_memory();
  if (bytes <= available) return;
  throw InputError(
      fmt::format("The model's columns need {} of memory, and {} is free. Use fewer rows, or fewer terms "
                  "and factor levels.",
                  size_in_words(bytes), size_in_words(available)));
}

}  // namespace tailgp
