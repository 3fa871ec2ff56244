// One fit over the ranks of an MPI communicator. Link tailgp::mpi. Every rank of the communicator makes each call, and
// MPI is used only from the calling thread.
#pragma once

#include <mpi.h>

#include <optional>

#include "tailgp/fit.hpp"

namespace tailgp::mpi {

/// This rank's share of its node: the GPU at its rank within the node, counted on from `options.device` and round the
/// visible ones, and unless `options.threads` is set, its part of the cores. With a stream, the device stays as given.
TAILGP_API Context context(MPI_Comm communicator, const ContextOptions& options = {});

struct FitOptions {
  /// Used as it is, its device too. Without one, each fit makes `context(communicator)`.
  std::optional<Context> context{};
  /// Only those of rank 0 are used.
  std::optional<Fit> start{};
  ProgressCallback progress{};
};

/// As tailgp::fit of all ranks' rows together, within rounding. `table` holds this rank's subjects, each with all of
/// its rows, and may be empty. Every rank returns the same Fit, or throws the same error.
///
/// A model without a subject column is a single process, which is not divided: a rank that calls this fits its own
/// table, and no other need take part.
TAILGP_API Fit fit(MPI_Comm communicator, const Model& model, const Table& table, const FitOptions& options = {});

}  // namespace tailgp::mpi
