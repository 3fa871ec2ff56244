#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tailgp/family.hpp"
#include "tailgp/matrix.hpp"

namespace tailgp {

struct KernelFactor {
  std::string type{};  ///< as in the kernel string: "se", "matern32", ...
  std::vector<std::string> inputs{};
  std::vector<double> lengthscale{};  ///< one for each input, or one for all
  std::optional<double> nu{};         ///< of `matern`
  std::optional<double> period{};     ///< of `periodic`
  std::optional<double> alpha{};      ///< of `rq`
};

/// One summand of the kernel: a variance times one or more correlations.
struct KernelTerm {
  double variance = 1;
  std::vector<KernelFactor> factors{};
};

/// A value for every parameter of a model, in the data's own units.
struct Parameters {
  std::vector<double> fixed{};           ///< beta
  std::vector<KernelTerm> kernel{};      ///< in the order of the kernel string
  Matrix random_covariance{};            ///< D
  Matrix output_covariance{};            ///< A, with several outputs
  std::vector<double> noise_variance{};  ///< one for each output
  Family family{};
};

}  // namespace tailgp
