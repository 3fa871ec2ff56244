// A series is sequential, so series run side by side: in a vector's lanes, or in a warp's threads.
//
// A Work has a Number, which holds one series in each lane; a Workspace, made of the job and a TrackSource; and
// run(job, first item, end of all items, TrackSource).
#pragma once

#include "state_space/chain.hpp"
#include "target/launch.hpp"

namespace tailgp::TAILGP_TARGET::series {

template <class Workspace, class Job>
std::size_t work_doubles(const Job& job, int largest, int threads) {
  Arena arena;
  const Workspace measured(job, {arena, largest, threads, 0});
  return arena.used;
}

/// Series run side by side only while their work memory stays modest, since one at a time needs no more than its own.
template <class Workspace, class Job>
bool has_room(const Job& job, int largest, int threads) {
  const std::size_t bytes = work_doubles<Workspace>(job, largest, threads) * sizeof(double);
  return bytes <= std::size_t{64} << 20 && bytes <= job.free_bytes / 2;
}

template <class Work, class Job>
struct SideBySide {
  static constexpr int kLanes = kSeriesIn<typename Work::Number>;

  Job job;
  std::int64_t items;
  int largest;
  int threads;  ///< of a warp, that have work

  template <class Team>
  static void reserve(const SideBySide& self, int /*size*/, int /*members*/, Arenas& arenas) {
    arenas.far.used = work_doubles<typename Work::Workspace>(self.job, self.largest, self.threads);
  }

  template <class Team>
  TAILGP_PART static void run(const SideBySide& self, std::int64_t index, Team team, Arenas arenas) {
    const std::int64_t first = (index * self.threads + team.thread()) * kLanes;
    if (team.thread() >= self.threads || first >= self.items) return;
    Work::run(self.job, first, self.items, {arenas.far, self.largest, self.threads, team.thread()});
  }
};

template <class Work, class Job>
void launch_side_by_side(Queue& queue, const Job& job, std::int64_t items, int largest) {
  using Launch = SideBySide<Work, Job>;
  int threads = kTileThreads;
  while (threads > 1 && (threads >= 2 * items || !has_room<typename Work::Workspace>(job, largest, threads)))
    threads /= 2;
  const int at_once = threads * Launch::kLanes;
  const Launch launch{job, items, largest, threads};
  const std::int64_t count = (items + at_once - 1) / at_once;
  if constexpr (kTileThreads > 1) {
    launch_members<Launch>(queue, launch, count);
  } else {
    launch_teams<Launch>(queue, launch, count, largest < 128 ? largest : 128);  // deals out long series one by one
  }
}

}  // namespace tailgp::TAILGP_TARGET::series
