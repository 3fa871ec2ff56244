#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/kernel.hpp"
#include "model/layout.hpp"
#include "tailgp/model.hpp"

namespace tailgp {

/// All parameters in the order of Layout, as plain values: variances, lengthscales, entries of A and D, nu.
using Theta = std::vector<double>;

/// The meaning of one entry of theta.
struct Slot {
  enum class Kind { fixed, variance, scale, extra, output_covariance, random_covariance, noise, shape };
  Kind kind = Kind::fixed;
  std::string name;
  std::optional<double> held;  ///< also 0 off the diagonal of a diagonal D, and 1 for the first variance under A
  int row = 0;     ///< the kernel term, the row of A or D, or the index among the coefficients, noises or shapes
  int column = 0;  ///< the factor within the kernel term, or the column of A or D
};

/// A model with its strings parsed and its columns counted.
struct Structure {
  Model model;
  Kernel kernel;
  Layout layout;
  std::vector<Slot> slots;  ///< one for each entry of theta
};

}  // namespace tailgp
