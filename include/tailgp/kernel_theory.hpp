// What can be said of a kernel without data. Take one from Parameters::kernel, or write it out:
//
//     const std::vector<tailgp::KernelTerm> mixture{{1.6, {{"matern12", {"t"}, {0.25}}}},
//                                                   {1.2, {{"matern32", {"t"}, {0.87}}}}};
//
// Every function throws an InputError for a term that lacks a parameter or has one outside its range.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tailgp/export.hpp"
#include "tailgp/parameters.hpp"

namespace tailgp {

/// The distinct inputs in order of first use. A lag or a frequency has one number for each.
TAILGP_API std::vector<std::string> inputs_of(const std::vector<KernelTerm>& kernel);

/// The covariance of two points that lie a lag apart, for one lag after another. `linear` has none, and throws.
TAILGP_API std::vector<double> covariance_by_lag(const std::vector<KernelTerm>& kernel, std::span<const double> lags);

/// S(w) with k(h) = the integral of exp(i w'h) S(w) dw, for one angular frequency after another. It throws unless each
/// term is made of Matern and `se` factors that together use each input once.
TAILGP_API std::vector<double> spectral_density(const std::vector<KernelTerm>& kernel,
                                                std::span<const double> frequencies);

/// The nu of the roughest term whose variance is not 0, however small that is. Infinite without a Matern factor.
TAILGP_API double effective_smoothness(const std::vector<KernelTerm>& kernel);

/// A function of the kernel's parameters, with its gradient.
struct KernelQuantity {
  std::string name{};
  double value = 0;
  std::vector<double> by_variance{};                  ///< for each term
  std::vector<std::vector<double>> by_lengthscale{};  ///< for each term, the lengthscales of one factor after another
};

/// Each term's part of the variance at a point: the weights of a mixture. A term with a `linear` factor has no one
/// such variance, so it is left out of the total and its share is NaN.
TAILGP_API std::vector<KernelQuantity> variance_shares(const std::vector<KernelTerm>& kernel);

/// What one realisation reveals when a bounded domain is sampled ever more densely. For a Matern term, let
/// alpha = sqrt(2 nu) / lengthscale and m = variance alpha^(2 nu).
struct Microergodic {
  /// "m" is the sum of m over the roughest terms. Where these are not isotropic on the same inputs, there is an
  /// "m[input]" for each input instead. In five or more dimensions "m2" follows: the sum of m over the terms that are
  /// smoother by 1, less nu m alpha^2 for each of the roughest; or just the sum of m alpha^2, if there are no such
  /// terms. Empty if there is no Matern term, or if a roughest term is a product.
  std::vector<KernelQuantity> parameters{};
  int dimension = 0;
  /// Whether the theorems' conditions hold: a sum of Matern terms on the same inputs; not four of those; each nu equal
  /// to the least or at least 1 above it; and among the roughest terms, lengthscales in the same proportions (in five
  /// or more dimensions, all terms isotropic).
  bool covered = false;
  bool exhaustive = false;  ///< covered, in at most three dimensions: nothing else about the kernel is revealed
  std::string reason{};     ///< a sentence on what holds, or on the condition that fails
};

TAILGP_API Microergodic microergodic(const std::vector<KernelTerm>& kernel);

/// Two kernels are equivalent if no sample of one realisation on a bounded domain can tell them apart for certain.
/// They then predict equally well in the limit of dense data.
struct Equivalence {
  enum class Answer { yes, no, not_covered };
  Answer answer = Answer::not_covered;
  std::string reason{};
};

/// Microergodic parameters count as equal within the relative tolerance.
TAILGP_API Equivalence equivalence(const std::vector<KernelTerm>& first, const std::vector<KernelTerm>& second,
                                   double tolerance = 1e-9);

/// A single Matern that is equivalent to the mixture: it has the smoothness, the m and the summed variance of the
/// roughest terms. Throws, with the reason, unless microergodic(kernel).exhaustive.
TAILGP_API KernelTerm equivalent_matern(const std::vector<KernelTerm>& kernel);

}  // namespace tailgp
