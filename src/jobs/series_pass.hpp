#pragma once

#include <cstddef>

#include "jobs/pass.hpp"
#include "state_space/form.hpp"

namespace tailgp {

/// The state-space solver, for items of one subject each. An index is an item.
struct SeriesPassJob {
  Pass pass;
  StateForm form;
  std::size_t free_bytes;  ///< on the device
};

}  // namespace tailgp
