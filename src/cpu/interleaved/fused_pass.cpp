// The fused pass of small subjects, a vector's worth at a time.
#include "jobs/pass.hpp"
#include "target/launch.hpp"
#include "tile/fused_subject.hpp"

namespace tailgp::TAILGP_TARGET {
namespace {

/// Beyond this, the lanes' matrices together outgrow the cache, and one subject keeps the CPU busy anyway.
constexpr int kLargestInterleaved = 32;

struct Job {
  FusedPassJob fused;
  std::int64_t items;
};

struct Space {
  PassSpace<Team> pass;
  Number* block;  ///< with a tile's length of zeros after it
  Number* record;

  TAILGP_INLINE Space(const FusedPassJob& job, int size, Arenas& arenas)
      : pass(job, size, 1, arenas),
        block(arenas.near.take<Number>(size * job.pass.batch.model.layout.columns() + 8)),
        record(arenas.near.take<Number>(job.pass.record.width())) {}
};

/// Evaluates `count` items of one size and one parameter set. Spare lanes repeat the last.
void evaluate_together(const FusedPassJob& job, const Item* items, int count, Arenas arenas) {
  const Pass& pass = job.pass;
  const Space space(job, items->size, arenas);
  const int values = items->size * pass.batch.model.layout.columns();
  const double* blocks[math::kLanes];
  for (int lane = 0; lane < math::kLanes; ++lane) blocks[lane] = items[lane < count ? lane : count - 1].data;
  Number* const block = space.block;
  for (int e = 0; e < values; ++e) {
    Number value{};
    TAILGP_UNROLL
    for (int lane = 0; lane < math::kLanes; ++lane) value[lane] = blocks[lane][e];
    block[e] = value;
  }
  for (int e = values; e < values + 8; ++e) block[e] = Number{};

  evaluate(Team{}, pass, {pass.batch.set_of(*items), space.block, space.record, 1}, space.pass);

  for (int lane = 0; lane < count; ++lane) {
    double* const record = pass.record_of(items[lane], 0);
    const int width = pass.record.width();
    for (int e = 0; e < width; ++e) record[e] = space.record[e][lane];
  }
}

/// An index is kLanes items.
struct InterleavedPass {
  template <class>
  static void reserve(const Job& job, int size, int /*members*/, Arenas& arenas) {
    const Space measured(job.fused, size, arenas);
  }

  static std::int64_t end_of(const Job& job, std::int64_t index) {
    return (index + 1) * math::kLanes < job.items ? (index + 1) * math::kLanes : job.items;
  }

  TAILGP_INLINE static void look_ahead(const Job& job, std::int64_t index) {
    for (std::int64_t item = index * math::kLanes; item < end_of(job, index); ++item)
      prefetch(job.fused.pass.batch, item);
  }

  static void run(const Job& job, std::int64_t index, Team /*team*/, Arenas arenas) {
    const Item* const items = job.fused.pass.batch.items;
    const std::int64_t end = end_of(job, index);
    for (std::int64_t first = index * math::kLanes, next = first; first < end; first = next) {
      while (next < end && items[next].constants == items[first].constants) ++next;
      evaluate_together(job.fused, items + first, static_cast<int>(next - first), arenas);
    }
  }
};

}  // namespace

bool try_launch(Queue& queue, const FusedPassJob& job, std::int64_t count) {
  const int size = job.pass.batch.largest;
  if (job.shared || size > kLargestInterleaved || count < 2 * math::kLanes * job.runs) return false;
  launch_teams<InterleavedPass>(queue, Job{job, count}, (count + math::kLanes - 1) / math::kLanes, size);
  return true;
}

}  // namespace tailgp::TAILGP_TARGET
