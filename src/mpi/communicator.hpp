#pragma once

#include <mpi.h>

#include "ranks/network.hpp"

namespace tailgp::mpi {

/// A duplicate of the caller's communicator, so that our messages never meet theirs.
class Communicator : public detail::Network {
 public:
  explicit Communicator(MPI_Comm original);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() override;

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  Seat seat() override;
  void fold(std::string& bytes, const Merge& merge) override;
  std::vector<std::string> exchange(std::vector<std::string> parcels) override;
  void broadcast(std::vector<double>& values) override;
  void sum(std::span<double> values) override;

 private:
  void check(int status);
  int count_of(std::size_t items);
  std::string receive(int from);

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 1;
};

}  // namespace tailgp::mpi
