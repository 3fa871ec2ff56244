#include "backend/thread_pool.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "cpu/host.hpp"

namespace tailgp {
namespace {

using Body = std::function<void(std::int64_t, std::int64_t, int)>;

constexpr std::size_t kCacheLine = 64;

/// The ranges of one call. They are handed out in order, so all those below a failing one are run.
class Ranges {
 public:
  Ranges(std::int64_t count, std::int64_t grain, const Body& body) : count_(count), grain_(grain), body_(body) {}

  std::int64_t left() const { return (count_ - next_ + grain_ - 1) / grain_; }

  /// False if none was left.
  bool run_next(int worker) noexcept {
    const std::int64_t begin = next_.fetch_add(grain_);
    if (begin >= count_) return false;
    try {
      body_(begin, std::min(begin + grain_, count_), worker);
    } catch (...) {
      next_ = count_;
      const std::lock_guard lock(mutex_);
      if (!error_ || begin < failed_at_) {
        error_ = std::current_exception();
        failed_at_ = begin;
      }
    }
    return true;
  }

  void run_all(int worker) noexcept {
    while (run_next(worker)) {
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  const std::int64_t count_, grain_;
  const Body& body_;
  std::atomic<std::int64_t> next_ = 0;
  std::mutex mutex_;
  std::exception_ptr error_;
  std::int64_t failed_at_ = 0;
};

/// Waits for a condition on atomics. It spins first, since waking a thread takes longer than a small pass.
class Signal {
 public:
  template <class Condition>
  void wait(Condition met) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (std::chrono::steady_clock::now() < deadline) {
      if (met()) return;
      relax();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, met);
    --sleepers_;
  }

  void wake(std::int64_t most) {
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    if (most >= sleepers_) return changed_.notify_all();
    while (most-- > 0) changed_.notify_one();
  }

 private:
  static void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<int> sleepers_ = 0;
};

/// The helping threads of one process. A caller waits only for those that joined in, never for one to wake.
class Team {
 public:
  ~Team() {
    stopping_ = true;
    posted_.wake(std::ssize(helpers_));
    for (std::thread& helper : helpers_) helper.join();
  }

  bool in_this_process() const { return process_ == getpid(); }

  /// Runs the ranges on up to `threads` threads, unless the team is at work already.
  bool try_run(Ranges& ranges, int threads) noexcept {
    if (busy_ || busy_.exchange(true)) return false;
    const std::int64_t wanted = std::min<std::int64_t>(threads, ranges.left()) - 1;
    grow(wanted);
    ranges_ = &ranges;
    ++round_;
    posted_.wake(wanted);
    ranges.run_all(0);
    ranges_ = nullptr;
    finished_.wait([this] { return at_work_ == 0; });
    busy_ = false;
    return true;
  }

 private:
  void grow(std::int64_t helpers) {
    try {
      while (std::ssize(helpers_) < helpers) helpers_.emplace_back(&Team::help, this, helpers_.size() + 1);
    } catch (const std::system_error&) {
      return;  // The system grants no more threads. Fewer give the same results.
    }
  }

  void help(int worker) {
    for (std::uint64_t seen = 0;;) {
      posted_.wait([&] { return round_ != seen || stopping_; });
      if (stopping_) return;
      seen = round_;
      ++at_work_;
      if (Ranges* ranges = ranges_) ranges->run_all(worker);
      if (--at_work_ == 0) finished_.wake(1);
    }
  }

  const pid_t process_ = getpid();
  std::vector<std::thread> helpers_;
  Signal posted_, finished_;
  std::atomic<bool> busy_ = false, stopping_ = false;
  alignas(kCacheLine) std::atomic<std::uint64_t> round_ = 0;
  std::atomic<Ranges*> ranges_ = nullptr;
  alignas(kCacheLine) std::atomic<int> at_work_ = 0;
};

}  // namespace

/// A team that came through a fork has no threads, and its locks may be held: it is abandoned, never destroyed.
class ThreadPool::State {
 public:
  explicit State(int threads) : size(threads > 0 ? threads : usable_cores()) {}

  ~State() {
    if (Team* team = team_; team && team->in_this_process()) delete team;
  }

  Team& team() {
    Team* team = team_;
    if (team && team->in_this_process()) return *team;
    auto fresh = std::make_unique<Team>();
    return team_.compare_exchange_strong(team, fresh.get()) ? *fresh.release() : *team;
  }

  const int size;

 private:
  std::atomic<Team*> team_ = nullptr;
};

ThreadPool::ThreadPool(int threads) : state_(std::make_unique<State>(threads)) {}

ThreadPool::~ThreadPool() = default;

int ThreadPool::size() const { return state_->size; }

void ThreadPool::for_ranges(std::int64_t count, std::int64_t grain, const Body& body) {
  if (count <= 0) return;
  if (count <= grain) return body(0, count, 0);
  Ranges ranges(count, std::max<std::int64_t>(grain, 1), body);
  if (size() == 1) {
    ranges.run_all(0);
  } else {
    Team& team = state_->team();
    while (!team.try_run(ranges, size()) && ranges.run_next(0)) {
    }
  }
  ranges.rethrow();
}

}  // namespace tailgp
