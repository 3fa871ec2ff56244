// The jobs behind Batched. All pointers are the device's.
#pragma once

#include <cstdint>

#include "family/posterior.hpp"
#include "jobs/batch.hpp"

namespace tailgp {

/// Square column-major matrices, one after the other.
struct RaggedMatrices {
  const std::int64_t* first_rows;  ///< with one more at the end
  const std::int64_t* first_entries;
  double* entries;

  TAILGP_INLINE int size(std::int64_t matrix) const {
    return static_cast<int>(first_rows[matrix + 1] - first_rows[matrix]);
  }
};

/// An index is a patch, a square part of one matrix, so that a large matrix is shared out as evenly as many small ones.
struct CovarianceJob {
  static constexpr int kPatchSize = 64;

  ModelCode model;
  const double* set;
  const double* inputs;  ///< a column of `rows` values for each input
  std::int64_t rows;
  RaggedMatrices matrices;
  const std::int64_t* first_patches;  ///< with one more at the end
  std::int64_t matrix_count;

  TAILGP_INLINE static int patches_across(int size) { return (size + kPatchSize - 1) / kPatchSize; }
};

/// An index is a place in `members`.
struct CholeskyJob {
  RaggedMatrices matrices;
  const std::int64_t* members;
  int largest;  ///< no member has a greater size; at most kLargestFused
  std::uint8_t* failed;
};

/// An index is a subject.
struct DistanceWeightJob {
  const FamilyConstants* constants;
  const int* places;  ///< of each subject's constants
  const double* distances;
  double* weights;
};

}  // namespace tailgp
