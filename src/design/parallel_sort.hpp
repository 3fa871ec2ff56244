#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "backend/thread_pool.hpp"

namespace tailgp {

/// `less` must leave no ties, so that the result does not depend on the threads.
template <class T, class Less>
void parallel_sort(std::span<T> items, Less less, ThreadPool& threads) {
  if (std::is_sorted(items.begin(), items.end(), less)) return;
  constexpr std::int64_t kLeastRun = 1 << 14;
  const std::int64_t size = std::ssize(items);
  if (size <= kLeastRun) return std::sort(items.begin(), items.end(), less);
  const auto at = [&](std::int64_t position) { return items.begin() + std::min(position, size); };
  std::int64_t run = std::max(kLeastRun, size / threads.size() + 1);
  threads.for_ranges((size + run - 1) / run, 1,
                     [&](std::int64_t i, std::int64_t, int) { std::sort(at(i * run), at((i + 1) * run), less); });
  for (; run < size; run *= 2) {
    threads.for_ranges((size + 2 * run - 1) / (2 * run), 1, [&](std::int64_t i, std::int64_t, int) {
      std::inplace_merge(at(2 * i * run), at((2 * i + 1) * run), at((2 * i + 2) * run), less);
    });
  }
}

}  // namespace tailgp
