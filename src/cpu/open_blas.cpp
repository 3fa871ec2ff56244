#include "cpu/open_blas.hpp"

#include <cblas.h>
#include <f77blas.h>

#include <algorithm>
#include <cmath>

namespace tailgp {
namespace {

CBLAS_TRANSPOSE flag(Transpose transpose) { return transpose == Transpose::yes ? CblasTrans : CblasNoTrans; }

/// BLAS refuses a stride of 0 even for an empty matrix, and prints as it does so.
blasint stride_of(MatrixView a) { return std::max<blasint>(a.stride, 1); }

}  // namespace

bool OpenBlas::cholesky(MatrixView a) {
  const std::lock_guard lock(mutex_);
  char lower = 'L';
  blasint n = a.rows, stride = stride_of(a), info = 0;
  dpotrf_(&lower, &n, a.data, &stride, &info);
  // OpenBLAS's own test of a pivot lets NaN through.
  for (std::int64_t i = 0; i < a.rows; ++i) {
    if (!std::isfinite(a.data[i + i * a.stride])) return false;
  }
  return info == 0;
}

void OpenBlas::multiply(double alpha, MatrixView a, Transpose of_a, MatrixView b, Transpose of_b, double beta,
                        MatrixView c) {
  const std::lock_guard lock(mutex_);
  const std::int64_t depth = of_a == Transpose::yes ? a.rows : a.columns;
  cblas_dgemm(CblasColMajor, flag(of_a), flag(of_b), c.rows, c.columns, depth, alpha, a.data, stride_of(a), b.data,
              stride_of(b), beta, c.data, stride_of(c));
}

void OpenBlas::solve(Side side, MatrixView l, Transpose of_l, MatrixView b) {
  const std::lock_guard lock(mutex_);
  cblas_dtrsm(CblasColMajor, side == Side::left ? CblasLeft : CblasRight, CblasLower, flag(of_l), CblasNonUnit, b.rows,
              b.columns, 1, l.data, stride_of(l), b.data, stride_of(b));
}

}  // namespace tailgp
