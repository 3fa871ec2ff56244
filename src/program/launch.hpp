#pragma once

#include <memory>
#include <span>

#include "ranks/network.hpp"

namespace tailgp::program {

/// The program's part in a run under mpirun. Only then does it load and start MPI. Ranks that have the same arguments
/// work together; otherwise each is a program of its own.
class Launch {
 public:
  explicit Launch(std::span<const char* const> arguments);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  /// True for a rank that works for rank 0, and says nothing itself.
  bool assists() const { return network() != nullptr && network()->rank() > 0; }

  /// Of the living Launch; null unless several ranks work together.
  static detail::Network* network();

 private:
  std::unique_ptr<detail::Network> world_;
};

}  // namespace tailgp::program
