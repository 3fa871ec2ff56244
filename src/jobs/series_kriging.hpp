#pragma once

#include <cstddef>

#include "jobs/kriging.hpp"
#include "state_space/form.hpp"

namespace tailgp {

/// Kriging by the state-space form: the draws if they are wanted, or else the other results. An index is an item.
struct SeriesKrigingJob {
  Kriging kriging;
  StateForm form;
  const KrigingItem* items;
  int largest;             ///< no item has more cells, observed and target together
  std::size_t free_bytes;  ///< on the device
};

}  // namespace tailgp
