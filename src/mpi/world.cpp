// The module that the program loads under mpirun, so that it needs no MPI library otherwise.
#include "mpi/communicator.hpp"
#include "tailgp/export.hpp"

namespace tailgp::mpi {
namespace {

struct Runtime {
  Runtime() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  ~Runtime() { MPI_Finalize(); }
};

struct World : Runtime, Communicator {
  World() : Communicator(MPI_COMM_WORLD) {}
};

}  // namespace

/// Starts MPI. Deleting the result ends it.
extern "C" TAILGP_API detail::Network* tailgp_start_mpi() { return new World; }

}  // namespace tailgp::mpi
