#include "design/allocation.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <memory>

#include "backend/memory_budget.hpp"
#include "cpu/host.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

constexpr std::size_t kHugePage = 2 << 20;
constexpr double kWorthAsking = 16 * kHugePage;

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

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr) {
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace tailgp
