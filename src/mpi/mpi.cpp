#include "tailgp/mpi.hpp"

#include "fit/divided.hpp"
#include "mpi/communicator.hpp"

namespace tailgp::mpi {

Context context(MPI_Comm communicator, const ContextOptions& options) {
  Communicator network(communicator);
  return detail::context_on(network, options);
}

Fit fit(MPI_Comm communicator, const Model& model, const Table& table, const FitOptions& options) {
  if (model.subject.empty()) {
    return tailgp::fit(model, table, {options.context.value_or(Context()), options.start, options.progress});
  }
  Communicator network(communicator);
  // All ranks take part, for only some of them may have brought a context. One that is not used starts nothing.
  const Context share = detail::context_on(network, {});
  return detail::fit_on(network, model, table, {options.context.value_or(share), options.start, options.progress});
}

}  // namespace tailgp::mpi
