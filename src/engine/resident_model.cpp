#include "engine/resident_model.hpp"

#include <algorithm>

#include "model/matern_table.hpp"
#include "model/shapes.hpp"

namespace tailgp {

ResidentModel::ResidentModel(Device& device, const Kernel& kernel, const Layout& layout, bool restricted)
    : terms_(kernel.terms), inputs_(device), tables_(device), factors_(device) {
  std::vector<int> inputs;
  std::vector<double> tables;
  std::vector<std::size_t> table_starts;
  for (const Kernel::Term& term : terms_) {
    for (const Kernel::Factor& factor : term.factors) {
      inputs.insert(inputs.end(), factor.inputs.begin(), factor.inputs.end());
      table_starts.push_back(tables.size());
      if (Shapes::kTraits[factor.shape].smoothness != 0) continue;
      const std::vector<double> table = matern_table(factor.smoothness);
      tables.insert(tables.end(), table.begin(), table.end());
    }
  }
  const int* next_inputs = inputs_.upload(inputs);
  tables_.upload(tables);

  std::vector<FactorCode> factors;
  for (const Kernel::Term& term : terms_) {
    for (const Kernel::Factor& factor : term.factors) {
      factors.push_back({factor.shape, term.variance, static_cast<int>(term.factors.size()), factor.first_parameter,
                         factor.scales, factor.has_extra, static_cast<int>(factor.inputs.size()), next_inputs,
                         tables_.data() + table_starts[factors.size()]});
      next_inputs += factor.inputs.size();
    }
  }
  code_ = {layout, factors_.upload(factors), static_cast<int>(factors.size()), restricted,
           factors.size() > terms_.size() || layout.outputs > 1};
}

void ResidentModel::write_set(std::span<const double> theta, double* set) const {
  std::copy(theta.begin(), theta.end(), set);
  const double* const psi = set + code_.layout.fixed;
  double* const rates = set + code_.rate_start();
  double* const units = set + code_.unit_start();
  std::fill_n(rates, code_.layout.kernel_parameters, 0.0);
  std::fill_n(units, code_.layout.covariance_parameters(), 1.0);
  for (const Kernel::Term& term : terms_) {
    for (const Kernel::Factor& factor : term.factors) {
      const int end = factor.first_parameter + factor.scales + (factor.has_extra ? 1 : 0);
      for (int j = factor.first_parameter; j < end; ++j) {
        rates[j] = 1 / psi[j];
        units[j] = psi[term.variance] * rates[j];
      }
    }
  }
}

}  // namespace tailgp
