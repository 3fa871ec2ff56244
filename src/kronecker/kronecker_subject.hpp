#pragma once

#include "engine/large_subject.hpp"
#include "engine/resident_model.hpp"
#include "kronecker/components.hpp"

namespace tailgp {

/// The dense solver for a large subject that is_kronecker. With O outputs at n sites, it factors O
/// matrices of n rows in place of one of O n, each as a LargeSubject, and joins their records on the host.
class KroneckerSubject {
 public:
  /// The structure must outlive it.
  KroneckerSubject(Device& device, const Structure& structure);

  /// From the design alone: whether a large subject has the form, and is computed faster by it.
  static bool pays(const Design& design, std::int64_t subject);

  /// Writes the item's records. `set` is the host's copy of its parameter set.
  void evaluate(const Pass& pass, const Item& item, std::span<const double> set);

 private:
  void set_out(Depth depth);
  void rotate(const double* block, int copy);
  void record_components();
  void share_alphas(int copy);
  Matrix restriction_products(int copy);
  Matrix inverse_products();
  void solve(int copy, const Matrix& combinations);
  void multiply_by_kernel(int width);
  Matrix inner_products(int width);
  void add_component(std::span<double> record, const Record& format, int a, int copy) const;
  Matrix matrix_of(int a, const double* lower) const;

  Item item_of(int a) const;
  /// Some columns of one copy's blocks, with each component's as one long column.
  MatrixView blocks(int copy, int first_column, int columns) const;
  /// Some of the solved sets of `width` columns. There is one for each component, and then K times each of those.
  MatrixView solved(int width, int first, int count);
  /// BLAS sees the transpose. It lasts until the next upload.
  MatrixView upload(const Matrix& values);

  Device& device_;
  const Structure& structure_;
  const int outputs_;
  ResidentModel model_;
  std::vector<LargeSubject> subjects_;
  Buffer<double> sets_, blocks_, records_, solved_, small_;

  // The item in hand.
  std::span<const double> set_;
  Components components_;
  Pass pass_;
  int sites_ = 0, copies_ = 0;
  std::vector<double> host_records_;
  std::vector<Matrix> restrictions_;  ///< for each copy, under REML
  Matrix inverses_;                   ///< at Depth::information
};

}  // namespace tailgp
