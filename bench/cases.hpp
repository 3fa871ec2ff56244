#pragma once

#include <string>
#include <vector>

#include "job.hpp"

namespace tailgp::bench {

/// Which backends run a case.
enum class Where {
  both,
  cpu,
  gpu,
  gpu_unless_full,  ///< it would take minutes on a small CPU, and cannot be divided
};

/// A row of the benchmark, for each backend.
struct Case {
  std::string name;
  MakeJob* job;
  Cohort cohort;
  Model model{};
  std::string relative_to{};  ///< the case whose time is this one's unit
  int cpu_divisor = 1;        ///< the CPU takes that many times fewer subjects
  Where where = Where::both;
  std::string beyond{};  ///< the case whose time is taken off, before the ratio
  int threads = 0;
};

std::vector<Case> all_cases();

}  // namespace tailgp::bench
