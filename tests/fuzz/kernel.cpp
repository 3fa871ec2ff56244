#include "model/kernel.hpp"

#include <cmath>

#include "fuzzer.hpp"

void fuzz(std::string_view text) {
  const tailgp::Kernel kernel = tailgp::parse_kernel(text);
  for (const auto& held : kernel.held) require(std::isfinite(held.value_or(0)));
  for (const auto& term : kernel.terms) {
    require(term.variance < std::ssize(kernel.held) && !term.factors.empty());
    for (const auto& factor : term.factors) {
      require(factor.first_parameter + factor.scales + (factor.has_extra ? 1 : 0) <= std::ssize(kernel.held));
      for (const int input : factor.inputs) require(input >= 0 && input < std::ssize(kernel.inputs));
    }
  }
}
