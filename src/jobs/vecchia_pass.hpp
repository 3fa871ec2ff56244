#pragma once

#include "jobs/batch.hpp"
#include "jobs/record.hpp"

namespace tailgp {

/// Consecutive conditioning sets of one subject, at one parameter set.
struct SetRun {
  static constexpr int kLongest = 32;

  const double* block;
  const int* members;  ///< of all the subject's sets, as in ConditioningSets
  int cells;           ///< in the block
  int set;             ///< which parameter set
  int begin, end;
};

/// Adds up, in order, what each conditioning set of a run gives to its subject's Record. An index is a run.
struct VecchiaPassJob {
  ModelCode model;
  Record record;
  const double* sets;
  const SetRun* runs;
  int width;     ///< the cells in a full conditioning set
  double* rows;  ///< a Record for each run
};

}  // namespace tailgp
