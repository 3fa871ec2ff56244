// What the operating system lets this process use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

namespace tailgp {

/// The calling thread's affinity, within any processor quota of the control groups.
int usable_cores();

/// What `ulimit -v` still allows to be mapped; infinite without it.
double free_address_space();

/// Bytes that can be had without swapping, within the limits on the control groups and on the address space.
std::size_t free_host_memory();

/// The limits that Linux's control groups, of either version, put on a process.
class ControlGroups {
 public:
  /// `membership` is a process's /proc/PID/cgroup, and `mount` is where the groups are mounted.
  ControlGroups(const std::filesystem::path& membership, const std::filesystem::path& mount);

  /// Both are infinite where nothing limits them.
  double cores() const { return cores_; }
  double free_bytes() const;

 private:
  struct MemoryLimit {
    double bytes;
    std::filesystem::path usage, statistics;
    const char* reclaimable;  ///< the entry of `statistics` that counts as used, but gives way
  };

  void add(const std::filesystem::path& group);

  double cores_;
  std::vector<MemoryLimit> memory_;
};

}  // namespace tailgp
