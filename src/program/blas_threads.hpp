#pragma once

namespace tailgp::program {

/// Or as many as `ulimit -v` has room for.
void set_blas_threads(int threads);

}  // namespace tailgp::program
