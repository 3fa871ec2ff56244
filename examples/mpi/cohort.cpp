// mpirun -n 3 example_mpi examples/data/pbcseq.csv
#include <cstdio>
#include <tailgp/mpi.hpp>
#include <tailgp/tailgp.hpp>

/// An application would hold only its own subjects to begin with.
tailgp::Table own_patients(const tailgp::Table& visits, int rank, int ranks) {
  const tailgp::Labels& patients = visits["id"].labels();
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < std::ssize(patients.codes); ++row) {
    if (patients.codes[row] % ranks == rank) rows.push_back(row);
  }
  return visits.select(rows);
}

int main(int argc, char** argv) {
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    if (argc != 2) throw tailgp::InputError("Name the data.");
    const tailgp::Model model{.mean = "log_bili ~ years + trt + sex + age",
                              .subject = "id",
                              .random = "0 + years",
                              .kernel = "matern32(years)",
                              .family = tailgp::StudentT{}};
    const auto fit = tailgp::mpi::fit(MPI_COMM_WORLD, model, own_patients(tailgp::read_csv(argv[1]), rank, ranks));
    if (rank == 0) std::fputs(fit.summary().c_str(), stdout);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
