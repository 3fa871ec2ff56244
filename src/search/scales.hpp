#pragma once

#include <vector>

#include "design/design.hpp"

namespace tailgp {

/// All that the search knows of the data apart from passes. Starts and bounds are multiples of these figures, which is
/// why units do not matter.
struct Scales {
  struct Entry {
    /// A variance that would explain the residuals alone, the span of a subject's inputs, or 1 for a pure number.
    double typical = 1;
    double gap = 1;               ///< of a kernel's scale: the usual distance from a cell to its nearest neighbour
    std::vector<double> periods;  ///< of a free period: the periodogram's peaks, the likeliest first
  };

  std::vector<double> beta;    ///< by least squares, which under heavy tails discounts outlying subjects
  std::vector<Entry> entries;  ///< one for each entry of theta
  double within = 1;           ///< the share of the residual variance that lies within subjects
  double roughness = 1;        ///< the share that separates nearest neighbours, which bounds the noise
  double tameness = 1;  ///< the precision of the wildest subject, against that of subjects at the edge of the bulk
};

Scales scales_of(const Design& design);

}  // namespace tailgp
