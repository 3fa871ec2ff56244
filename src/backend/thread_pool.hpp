#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace tailgp {

/// Threads that start on first use, and again in the child of a fork.
class ThreadPool {
 public:
  /// `threads` counts the caller; 0 means one for each core that this process may use.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  int size() const;

  /// Calls body(begin, end, worker) on ranges of at most `grain` that cover [0, count), with worker < size(). The
  /// exception of the lowest range is rethrown. The calling thread works too, and works alone while another call has
  /// the threads: so calls may nest or come from several threads, and `worker` is unique only within one call.
  void for_ranges(std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t, int)>& body);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tailgp
