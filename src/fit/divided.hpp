// The library's side of a fit over several ranks. It is exported for the MPI component, and is no public interface.
#pragma once

#include "ranks/network.hpp"
#include "tailgp/fit.hpp"

namespace tailgp::detail {

/// As mpi::context describes them.
ContextOptions share_of_node(ContextOptions options, Network::Seat seat);

TAILGP_API Context context_on(Network& network, const ContextOptions& options);
TAILGP_API Fit fit_on(Network& network, const Model& model, const Table& table, const FitOptions& options);

}  // namespace tailgp::detail
