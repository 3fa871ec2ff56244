// One entry of a covariance, for real or complex parameters: the oracle differentiates by a complex step, which
// subtracts nothing and so is exact to rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "model/shapes.hpp"
#include "support/oracle.hpp"

namespace tailgp::oracle {

struct Cell {
  Cells cells;
  std::int64_t index;

  double operator[](int column) const { return cells.design.column(cells.subject, column)[index]; }

  int output() const {
    const Layout& layout = cells.design.layout();
    for (int output = 1; output < layout.indicators(); ++output) {
      if ((*this)[layout.indicator_column() + output] == 1) return output;
    }
    return 0;
  }
};

/// T is Real, or std::complex<Real> with a tiny imaginary part.
template <class Real, class T = Real>
class Covariance {
 public:
  Covariance(const Structure& structure, std::span<const double> theta)
      : psi(theta.begin() + structure.layout.fixed, theta.end()),
        kernel_(structure.kernel),
        layout_(structure.layout) {}

  T curve(Cell a, Cell b) const {
    T sum{};
    for (const Kernel::Term& term : kernel_.terms) {
      T product = psi[term.variance];
      for (const Kernel::Factor& factor : term.factors) product *= correlation(factor, a, b);
      sum += product;
    }
    if (layout_.outputs > 1) sum *= symmetric(layout_.output_start(), a.output(), b.output());
    for (int j = 0; j < layout_.random; ++j) {
      for (int k = 0; k < layout_.random; ++k) {
        const Real z_z = Real(a[layout_.random_column() + j]) * b[layout_.random_column() + k];
        sum += z_z * symmetric(layout_.random_start(), j, k);
      }
    }
    return sum;
  }

  T noise(Cell a) const {
    return psi[layout_.noise_start() + a.output()] + Real(layout_.known_errors ? a[layout_.error_column()] : 0);
  }

  std::vector<T> psi;

 private:
  T symmetric(int start, int row, int column) const {
    const int lower = std::max(row, column);
    return psi[start + lower * (lower + 1) / 2 + std::min(row, column)];
  }

  T correlation(const Kernel::Factor& factor, Cell a, Cell b) const {
    const std::string_view name = Shapes::kTraits[factor.shape].name;
    T sum{};
    for (std::size_t k = 0; k < factor.inputs.size(); ++k) {
      const Real x = a[Layout::kInputColumn + factor.inputs[k]], y = b[Layout::kInputColumn + factor.inputs[k]];
      if (name == "linear") {
        sum += x * y;
      } else {
        const T gap = (x - y) / psi[factor.first_parameter + (factor.scales > 1 ? k : 0)];
        sum += gap * gap;
      }
    }
    if (name == "linear") return sum;
    return stationary(name, sum, factor.has_extra ? psi[factor.first_parameter + factor.scales] : T{},
                      factor.smoothness);
  }

  static T stationary(std::string_view name, T r2, T extra, Real nu) {
    constexpr Real one = 1, two = 2, three = 3;
    if (name == "se") return std::exp(-r2 / two);
    if (name == "rq") return std::exp(-extra * std::log(one + r2 / (two * extra)));
    if (name == "periodic") {
      const T sine = std::sin(std::numbers::pi_v<Real> * std::sqrt(r2)) / extra;
      return std::exp(-two * sine * sine);
    }
    if (name == "matern12") return std::exp(-std::sqrt(r2));
    const T x = std::sqrt(two * (name == "matern32" ? Real(1.5) : name == "matern52" ? Real(2.5) : nu) * r2);
    if (name == "matern32") return (one + x) * std::exp(-x);
    if (name == "matern52") return (one + x + x * x / three) * std::exp(-x);
    if (name == "matern") return matern(nu, x);
    throw std::logic_error("the oracle lacks a kernel shape");
  }

  /// The standard library's Bessel function, since the product tabulates Boost's. (x^nu K_nu)' = -x^nu K_(nu-1).
  static T matern(long double nu, T argument) {
    const long double x = std::real(argument);
    if (x == 0 || x > 2000) return Real(x == 0);
    const long double power = std::pow(2, 1 - nu) / std::tgamma(nu) * std::pow(x, nu);
    return Real(power * std::cyl_bessel_kl(nu, x)) -
           Real(power * std::cyl_bessel_kl(std::abs(nu - 1), x)) * (argument - std::real(argument));
  }

  const Kernel& kernel_;
  const Layout& layout_;
};

}  // namespace tailgp::oracle
