#include "formula/formula.hpp"

#include "fuzzer.hpp"

void fuzz(std::string_view text) {
  const tailgp::Formula formula = text.starts_with('~') ? tailgp::parse_random(text) : tailgp::parse_mean(text);
  for (const auto& term : formula.terms) {
    for (const int variable : term) require(variable >= 0 && variable < std::ssize(formula.variables));
  }
  const double one = 1;
  for (const tailgp::Variable& variable : formula.variables) {
    double value = 0;
    tailgp::evaluate(variable.argument, [&](const std::string&) { return &one; }, {&value, 1});
  }
}
