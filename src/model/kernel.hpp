#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailgp {

/// A parsed kernel string: a sum of products of shapes.
struct Kernel {
  struct Factor {
    int shape = 0;            ///< an index into Shapes
    std::vector<int> inputs;  ///< indices into Kernel::inputs
    double smoothness = 0;    ///< the shape's own, or the nu that the string gives
    int first_parameter = 0;  ///< the position in psi of its first scale
    int scales = 0;           ///< one for each input, one for all, or none
    bool has_extra = false;   ///< the extra parameter follows the scales
    int written = 0;          ///< the shape that the string names: `shape`, unless a closed form stands in for it
  };

  struct Term {
    int variance = 0;  ///< its position in psi
    std::vector<Factor> factors;
  };

  std::vector<std::string> inputs;  ///< the distinct columns, in order of first use
  std::vector<Term> terms;
  std::vector<std::optional<double>> held;  ///< for each of the kernel's parameters, the value that the string gives
};

/// An empty string gives a kernel with no terms. Products of sums are multiplied out.
Kernel parse_kernel(std::string_view text);

}  // namespace tailgp
