#pragma once

#include <string>
#include <vector>

#include "tailgp/kernel_theory.hpp"

namespace tailgp::theory {

struct Factor {
  int shape = 0;               ///< an index into Shapes
  std::vector<int> inputs;     ///< indices into Terms::inputs
  std::vector<double> scales;  ///< one for each input, or none for `linear`
  bool one_scale = false;      ///< whether the inputs share it
  double extra = 0;
  double smoothness = 0;

  bool operator==(const Factor&) const = default;
};

struct Term {
  double variance = 0;
  std::vector<Factor> factors;

  double smoothness() const;
  bool stationary() const;
  bool operator==(const Term&) const = default;
};

/// A kernel with its names looked up and its values checked.
struct Terms {
  explicit Terms(const std::vector<KernelTerm>& kernel);

  /// The least of the terms whose variance is not 0.
  double smoothness() const;
  bool operator==(const Terms&) const = default;

  std::vector<std::string> inputs;
  std::vector<Term> terms;
};

/// With a gradient of zeros, in the shape of the kernel.
KernelQuantity zero_quantity(std::string name, const std::vector<KernelTerm>& kernel);

}  // namespace tailgp::theory
