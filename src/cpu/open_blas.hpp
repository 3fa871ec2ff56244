#pragma once

#include <mutex>

#include "backend/blas.hpp"

namespace tailgp {

/// OpenBLAS brings its own threads, whose number belongs to the process. So it gets one call at a time.
class OpenBlas final : public Blas {
 public:
  bool cholesky(MatrixView a) override;
  void multiply(double alpha, MatrixView a, Transpose of_a, MatrixView b, Transpose of_b, double beta,
                MatrixView c) override;
  void solve(Side side, MatrixView l, Transpose of_l, MatrixView b) override;

 private:
  std::mutex mutex_;
};

}  // namespace tailgp
