#include "predict/kriging_solver.hpp"

#include "predict/dense_kriging.hpp"
#include "state_space/series_kriging.hpp"
#include "vecchia/vecchia_kriging.hpp"

namespace tailgp {

std::unique_ptr<KrigingSolver> make_kriging_solver(Solver solver, Device& device, const Structure& structure,
                                                   std::size_t kept_bytes) {
  if (solver == Solver::state_space) return std::make_unique<SeriesKriging>(device, structure);
  if (solver == Solver::vecchia) return std::make_unique<VecchiaKriging>(device, structure, kept_bytes);
  return std::make_unique<DenseKriging>(device, kept_bytes);
}

}  // namespace tailgp
