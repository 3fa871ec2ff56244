#pragma once

#include <functional>
#include <span>
#include <vector>

#include "predict/dense_kriging.hpp"

namespace tailgp {

/// Hands many small sets of one subject's cells to the dense solver, each as a subject of its own.
class LocalKriging {
 public:
  /// Lists a set's cells. Several threads call it at once.
  using Members = std::function<void(int set, std::vector<int>& cells)>;
  /// Gets a set's cells and the last column of the inverse of their Sigma, set after set.
  using Consumer = std::function<void(std::span<const int> cells, std::span<const double> column)>;

  /// No set has more than `width` cells.
  LocalKriging(Device& device, int width) : device_(device), width_(width) {}

  /// Writes the predictions of the case's targets, each from the set of its number.
  void predict(const Kriging& kriging, const KrigingCase& one, const Members& members);

  /// For as many sets as the case has observed cells.
  void each_precision_column(const Kriging& kriging, const KrigingCase& one, const Members& members,
                             const Consumer& consume);

 private:
  int sets_in_batch(const Layout& layout) const;
  void solve(Kriging local, const KrigingCase& one, int first, int count, const Members& members);

  Device& device_;
  int width_;
  DenseKriging dense_{device_, 0};
  std::vector<std::vector<int>> cells_;
  std::vector<KrigingCase> cases_;
  std::vector<double> blocks_, columns_;
  Buffer<double> device_blocks_{device_}, distances_{device_}, results_{device_};
};

}  // namespace tailgp
