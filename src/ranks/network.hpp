#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tailgp::detail {

/// Moves bytes between the processes of one fit. The MPI component implements it, so the library itself links no MPI.
/// All ranks make the same calls in the same order.
class Network {
 public:
  /// A rank's place on its node.
  struct Seat {
    int index = 0;
    int sharers = 1;  ///< the ranks that may run on this one's cores, itself included
  };

  /// Adds what later ranks hold to what earlier ones hold. It must not throw.
  using Merge = std::function<void(std::string& earlier, const std::string& later)>;

  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual Seat seat() = 0;

  /// Leaves the merger of all ranks' bytes on each. Its order depends on the number of ranks alone.
  virtual void fold(std::string& bytes, const Merge& merge) = 0;
  /// Sends one parcel to each rank, and returns one from each.
  virtual std::vector<std::string> exchange(std::vector<std::string> parcels) = 0;

  /// A pass makes one call of each of these: the first is from rank 0, and the second leaves the sums on all ranks.
  virtual void broadcast(std::vector<double>& values) = 0;
  virtual void sum(std::span<double> values) = 0;

  /// All ranks know of an error, and communicate no more.
  bool failed = false;
};

}  // namespace tailgp::detail
