#include "support/kriged.hpp"

#include <deque>

#include "engine/resident_model.hpp"
#include "support/oracle.hpp"

namespace tailgp {

Kriged krige(Device& device, const Problem& problem) {
  const Design& design = problem.design;
  const Layout& layout = problem.layout();
  const ResidentModel model(device, design.structure->kernel, layout, false);
  std::vector<double> set(model.code().set_size());
  model.write_set(problem.theta, set.data());
  std::deque<Buffer<double>> buffers;
  const double* const data = buffers.emplace_back(device).upload({design.values.data(), design.values.size()});
  Kriging kriging{.model = model.code(), .sets = buffers.emplace_back(device).upload(set), .leverage = true};

  const int size = static_cast<int>(design.size(0)), targets = static_cast<int>(design.size(1));
  Kriged results;
  std::vector<std::vector<double>*> wanted;
  const auto want = [&](std::vector<double>& result, int count) {
    wanted.emplace_back(&result)->resize(count);
    return buffers.emplace_back(device).reserve(count + 1);
  };
  kriging.distances = want(results.distance, 1);
  kriging.random_scores = want(results.random_scores, layout.random);
  kriging.alpha = want(results.alpha, size);
  kriging.precisions = want(results.precisions, size);
  kriging.predictions = want(results.predictions, targets * kriging.width());
  const auto solver = make_kriging_solver(problem.model().solver, device, *design.structure, 0);
  KrigingCase one{{data, data + design.offset(1), size, targets, 0, 0, 0, 0}, {&design, 0}, {&design, 1}, -1};
  solver->condition(kriging, {&one, 1});

  kriging.normals = data;
  kriging.draws = want(results.draws, size);
  one.item.target_count = 0;
  solver->draw(kriging, {&one, 1});
  for (std::size_t k = 0; k < wanted.size(); ++k) buffers[2 + k].download(*wanted[k]);
  return results;
}

Kriged krige_by_the_oracle(const Problem& problem) {
  const Design& design = problem.design;
  const Layout& layout = problem.layout();
  const oracle::Cells observed{design, 0}, targets{design, 1};
  const Matrix sigma = oracle::covariance(observed, problem.theta), root = oracle::cholesky(sigma);
  const Matrix cross = oracle::cross_covariance(observed, targets, problem.theta);
  const Matrix prior = oracle::cross_covariance(targets, targets, problem.theta);
  const std::size_t size = sigma.rows();
  const auto y = design.column(0, Layout::kResponseColumn);
  Matrix residual(size, 1), identity(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    identity(i, i) = 1;
    residual(i, 0) = y[i];
    for (int f = 0; f < layout.fixed; ++f) {
      residual(i, 0) -= design.column(0, layout.fixed_column() + f)[i] * problem.theta[f];
    }
  }
  const Matrix alpha = oracle::solve(sigma, residual), inverse = oracle::solve(sigma, identity);
  const Matrix weights = oracle::solve(sigma, cross);
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (std::size_t i = 0; i < size; ++i) total += term(i);
    return total;
  };

  Kriged results;
  results.distance = {sum([&](auto i) { return residual(i, 0) * alpha(i, 0); })};
  for (int a = 0; a < layout.random; ++a) {
    const auto z = design.column(0, layout.random_column() + a);
    results.random_scores.push_back(sum([&](auto i) { return z[i] * alpha(i, 0); }));
  }
  for (std::size_t cell = 0; cell < size; ++cell) {
    results.alpha.push_back(alpha(cell, 0));
    results.precisions.push_back(inverse(cell, cell));
    results.draws.push_back(sum([&](auto i) { return root(cell, i) * y[i]; }));
  }
  for (std::size_t t = 0; t < prior.rows(); ++t) {
    results.predictions.push_back(sum([&](auto i) { return cross(i, t) * alpha(i, 0); }));
    results.predictions.push_back(prior(t, t) - sum([&](auto i) { return cross(i, t) * weights(i, t); }));
    for (int f = 0; f < layout.fixed; ++f) {
      const auto x = design.column(0, layout.fixed_column() + f);
      results.predictions.push_back(sum([&](auto i) { return x[i] * weights(i, t); }));
    }
  }
  return results;
}

}  // namespace tailgp
