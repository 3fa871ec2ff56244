// With every output observed at every site, Sigma = A (x) K + N (x) I. A matrix T that makes both T A T' and T N T'
// diagonal turns the outputs into independent components, each with a covariance signal K + noise I.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "design/design.hpp"
#include "tailgp/matrix.hpp"

namespace tailgp {

/// True if a subject's Sigma has that form, with its cells in order of site and then of output.
bool is_kronecker(const Design& design, std::int64_t subject);

/// The layout of a component: one output, no family, and after X a further two columns for each component b. They hold
/// the alpha of b and K times it, through which the derivatives by A and N join the components.
Layout component_layout(const Layout& layout);

struct Components {
  Matrix rotation;  ///< T
  std::vector<double> signal, noise;
  double log_determinant = 0;  ///< what each site adds to log|Sigma|, beyond the components' own

  /// Nothing if Sigma is singular at a single site.
  static std::optional<Components> of(const Structure& structure, std::span<const double> theta);

  /// The theta of component a. Its further columns have a coefficient of 0.
  Theta theta_of(int a, const Structure& structure, std::span<const double> theta) const;

  /// Row j says how the derivative by entry j of theta reaches component a: as a combination of its columns of X, its
  /// further columns and the derivatives by its own psi.
  Matrix chain_rule(int a, const Structure& structure, std::span<const double> theta) const;
};

}  // namespace tailgp
