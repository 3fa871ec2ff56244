#pragma once

#include <boost/math/policies/policy.hpp>

namespace tailgp {

/// Boost.Math in double alone, which is several times faster than its default, and without exceptions.
using BoostPolicy =
    boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                  boost::math::policies::domain_error<boost::math::policies::ignore_error>,
                                  boost::math::policies::overflow_error<boost::math::policies::ignore_error>,
                                  boost::math::policies::evaluation_error<boost::math::policies::ignore_error>>;

}  // namespace tailgp
