#include "target/launch.hpp"
#include "tile/set_run.hpp"

namespace tailgp::TAILGP_TARGET {

#ifdef TAILGP_WITH_INTERLEAVED
namespace interleaved {
/// Runs the job with a conditioning set in each lane of a vector, if that pays. The results are the same.
bool try_launch(Queue& queue, const VecchiaPassJob& job, std::int64_t count);
}  // namespace interleaved
#endif

template <>
void launch(Queue& queue, const VecchiaPassJob& job, std::int64_t count) {
#ifdef TAILGP_WITH_INTERLEAVED
  if (interleaved::try_launch(queue, job, count)) return;
#endif
  launch_teams<VecchiaPass>(queue, job, count, job.width);
}

}  // namespace tailgp::TAILGP_TARGET
