// The four families, all from one integral over the latent precision: E[r^(n/2) exp(-r d / 2)].
#pragma once

#include <span>
#include <vector>

#include "family/posterior.hpp"
#include "tailgp/family.hpp"

namespace tailgp::oracle {

/// The shapes that a family has, all of which must be given.
std::vector<double> shapes_of(const Family& family);

/// Of `family`, only the kind counts in the three below.
Posterior posterior(const Family& family, std::span<const double> shapes, double size, double distance);
InformationConstants information_constants(const Family& family, std::span<const double> shapes, double size);

/// E[r^power | y]
double posterior_moment(const Family& family, std::span<const double> shapes, double size, double distance, int power);

}  // namespace tailgp::oracle
