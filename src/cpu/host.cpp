#include "cpu/host.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace tailgp {
namespace {

using std::filesystem::path;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

std::ifstream open(const path& file) {
  std::ifstream stream;
  stream.imbue(std::locale::classic());
  stream.open(file);
  return stream;
}

/// The number after a file's first `skip` words. Control groups write "max" or -1 for none.
std::optional<double> number_in(const path& file, int skip = 0) {
  std::ifstream stream = open(file);
  for (std::string word; skip > 0; --skip) stream >> word;
  double number = 0;
  return stream >> number && number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<double> number_after(const path& file, std::string_view key) {
  std::ifstream stream = open(file);
  double number = 0;
  for (std::string word; stream >> word;) {
    if (word == key && stream >> number) return number;
  }
  return std::nullopt;
}

double bytes_in(double pages) { return pages * static_cast<double>(sysconf(_SC_PAGESIZE)); }

const ControlGroups& own_groups() {
  static const ControlGroups groups("/proc/self/cgroup", "/sys/fs/cgroup");
  return groups;
}

}  // namespace

ControlGroups::ControlGroups(const path& membership, const path& mount) : cores_(kUnlimited) {
  std::ifstream lines = open(membership);
  for (std::string id, controllers, name;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, name);) {
    if (!controllers.empty() && controllers != "memory" && controllers != "cpu" && controllers != "cpu,cpuacct")
      continue;
    // A group's ancestors limit it too, and a container may see only its own, as the root.
    path group = mount / controllers;
    add(group);
    for (const path& part : path(name).relative_path()) add(group /= part);
  }
}

void ControlGroups::add(const path& group) {
  if (const auto quota = number_in(group / "cpu.max")) {
    cores_ = std::min(cores_, *quota / number_in(group / "cpu.max", 1).value_or(1));
  }
  if (const auto quota = number_in(group / "cpu.cfs_quota_us")) {
    cores_ = std::min(cores_, *quota / number_in(group / "cpu.cfs_period_us").value_or(1));
  }
  if (const auto bytes = number_in(group / "memory.max")) {
    memory_.push_back({*bytes, group / "memory.current", group / "memory.stat", "inactive_file"});
  }
  // The first version writes a number near 2^63 for no limit.
  if (const auto bytes = number_in(group / "memory.limit_in_bytes"); bytes && *bytes < 0x1p62) {
    memory_.push_back({*bytes, group / "memory.usage_in_bytes", group / "memory.stat", "total_inactive_file"});
  }
}

double ControlGroups::free_bytes() const {
  double least = kUnlimited;
  for (const MemoryLimit& limit : memory_) {
    const double reclaimable = number_after(limit.statistics, limit.reclaimable).value_or(0);
    least = std::min(least, limit.bytes - number_in(limit.usage).value_or(0) + reclaimable);
  }
  return least;
}

int usable_cores() {
  std::array<cpu_set_t, 8> allowed{};  // room for 8,192 cores, the most that Linux takes
  if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) return 1;
  const double cores = CPU_COUNT_S(sizeof allowed, allowed.data());
  return static_cast<int>(std::clamp(std::ceil(own_groups().cores()), 1.0, cores));
}

double free_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) - bytes_in(number_in("/proc/self/statm").value_or(0));
}

std::size_t free_host_memory() {
  const auto kibibytes = number_after("/proc/meminfo", "MemAvailable:");
  const double physical = kibibytes ? *kibibytes * 1024 : bytes_in(static_cast<double>(sysconf(_SC_AVPHYS_PAGES)));
  return static_cast<std::size_t>(std::max(0.0, std::min({physical, own_groups().free_bytes(), free_address_space()})));
}

}  // namespace tailgp
