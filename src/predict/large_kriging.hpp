#pragma once

#include "engine/large_subject.hpp"
#include "jobs/dense_kriging.hpp"

namespace tailgp {

/// Factors a subject of any size through BLAS.
void factor_large(LargeSubject& subject, const Kriging& kriging, const KrigingItem& item);

/// A Kriging's steps on one item at a time, between BLAS calls. It keeps its memory from one to the next.
class LargeKriging {
 public:
  explicit LargeKriging(Device& device) : device_(device), lines_(device), strip_(device) {}

  /// Writes the item's results or its draws. `explained`, if it has data, gets k' L^-T as a row for each target.
  void run(const Kriging& kriging, const KrigingItem& item, LargeSubject& factored, MatrixView explained);

  /// Writes Kriging::joint from those rows.
  void record_joint(const Kriging& kriging, const KrigingItem& item, MatrixView explained);

 private:
  using Step = LargeKrigingJob::Step;

  void launch(Step step, MatrixView matrix = {});
  void record_targets(MatrixView lower, MatrixView explained);
  MatrixView reserve_strip(std::int64_t columns);

  Device& device_;
  LargeKrigingJob job_{};
  Buffer<double> lines_, strip_;
};

}  // namespace tailgp
