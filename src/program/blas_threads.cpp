// OpenBLAS starts a thread for each core as it is loaded. Under `ulimit -v`, their buffers can take all the address
// space, and a thread that gets none keeps the program from ever ending.
#include "program/blas_threads.hpp"

#include <cblas.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/open_blas.hpp"

namespace tailgp::program {
namespace {

/// They may take a quarter of the address space.
int most_threads() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return static_cast<int>(std::clamp<double>(limit.rlim_cur / (4 * OpenBlas::kSpacePerThread), 1, INT_MAX));
}

/// Only the environment reaches OpenBLAS in time, and at this stage only a new start can change that.
void restart_with_fewer_threads(int, char** arguments, char** environment) {
  constexpr std::string_view kSetting = "OPENBLAS_NUM_THREADS=";
  const int most = most_threads();
  if (most >= sysconf(_SC_NPROCESSORS_CONF)) return;
  std::string setting = std::string(kSetting) + std::to_string(most);
  std::vector<char*> variables{setting.data()};
  for (; *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with(kSetting)) return;
    variables.push_back(*environment);
  }
  variables.push_back(nullptr);
  execve("/proc/self/exe", arguments, variables.data());
}

/// The loader calls this before it initialises any library.
[[gnu::used, gnu::section(".preinit_array")]] void (*const kBeforeLibraries)(int, char**,
                                                                             char**) = restart_with_fewer_threads;

}  // namespace

void set_blas_threads(int threads) { openblas_set_num_threads(std::min(threads, most_threads())); }

}  // namespace tailgp::program
