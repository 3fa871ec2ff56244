#pragma once

#include <cmath>
#include <map>

namespace tailgp {

/// A function of theta, as its value and its gradient at the estimates: what the delta method needs.
struct Quantity {
  double value = 0;
  std::map<int, double> gradient{};  ///< by the entries of theta on which it depends

  /// The chain rule, for a function with this value and these derivatives by `a` and `b`.
  static Quantity chain(double value, const Quantity& a, double by_a, const Quantity& b, double by_b) {
    Quantity result{value};
    for (const auto& [slot, slope] : a.gradient) result.gradient[slot] += by_a * slope;
    for (const auto& [slot, slope] : b.gradient) result.gradient[slot] += by_b * slope;
    return result;
  }
};

inline Quantity operator*(const Quantity& a, const Quantity& b) {
  return Quantity::chain(a.value * b.value, a, b.value, b, a.value);
}

inline Quantity operator/(const Quantity& a, const Quantity& b) {
  const double ratio = a.value / b.value;
  return Quantity::chain(ratio, a, 1 / b.value, b, -ratio / b.value);
}

inline Quantity power(const Quantity& a, double exponent) {
  return Quantity::chain(std::pow(a.value, exponent), a, exponent * std::pow(a.value, exponent - 1), {}, 0);
}

}  // namespace tailgp
