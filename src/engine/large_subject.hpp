#pragma once

#include "backend/buffer.hpp"
#include "jobs/large_pass.hpp"

namespace tailgp {

/// The dense solver for subjects of more than kLargestFused cells: one at a time, on the whole device, through BLAS.
/// It keeps its memory from one subject to the next.
class LargeSubject {
 public:
  explicit LargeSubject(Device& device);

  /// Throws InputError, with what to try instead, unless a subject of this size fits in the device's memory.
  static void check_memory(const Device& device, std::int64_t size);

  /// Writes the item's records.
  void evaluate(const Pass& pass, const Item& item);

  // The steps of `evaluate`, for other work on a factored subject.

  /// Assembles and factors Sigma. If that fails, all that follows from it is NaN.
  void factor(const Pass& pass, const Item& item);
  /// L in the lower triangle, padded to whole tiles with the identity.
  MatrixView lower() const { return lower_; }
  /// L^-1, zero above the diagonal and in the padding.
  MatrixView invert();
  /// The derivative of Sigma by an entry of psi. It takes the place of L^-1.
  MatrixView derivative(int psi);
  /// Writes the records of the item that was factored, and may overwrite L.
  void record(const Item& item);
  const Cells& cells() const { return job_.cells; }

 private:
  using Step = LargePassJob::Step;

  void lay_out(const Pass& pass, const Item& item);
  void run(Step step, MatrixView matrix = {}, int argument = 0);
  MatrixView square_matrix(Buffer<double>& buffer) const;
  MatrixView columns(Lines lines) const;
  void set_identity(MatrixView matrix, std::int64_t first_cell);
  void square(MatrixView inverse);
  void record_information();

  Device& device_;
  LargePassJob job_{};
  MatrixView lower_;
  Buffer<double> lines_, first_matrix_, second_matrix_, third_matrix_, strips_, traces_;
};

}  // namespace tailgp
