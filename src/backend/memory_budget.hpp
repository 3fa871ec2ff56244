#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>

namespace tailgp {

/// Counts a device's allocations against the context's limit and against what the system has free.
class MemoryBudget {
 public:
  /// A `limit` of 0 is none. `free_bytes` is slow, so its answer serves for a tenth of a second.
  MemoryBudget(std::size_t limit, std::function<std::size_t()> free_bytes);

  std::size_t available() const;

  /// Throws InputError if the bytes would pass the limit.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes) noexcept;

 private:
  const std::size_t limit_;
  const std::function<std::size_t()> free_bytes_;
  std::size_t taken_ = 0;
  mutable std::size_t capacity_ = 0;  ///< what was free or ours, when the system was last asked
  mutable std::chrono::steady_clock::time_point stale_from_;
  mutable std::mutex mutex_;
};

/// Such as "1.5 GiB", for messages.
std::string size_in_words(double bytes);

}  // namespace tailgp
