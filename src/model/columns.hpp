#pragma once

#include <span>
#include <string>
#include <vector>

#include "formula/formula.hpp"

namespace tailgp {

/// What the data decide about one variable of a formula. Both are empty for a number.
struct Basis {
  std::vector<std::string> levels{};  ///< of a factor, the reference first
  std::vector<double> knots{};        ///< of a spline, ascending: the two ends once each, and those between

  bool operator==(const Basis&) const = default;
};

/// The columns that a formula stands for, output by output.
struct Columns {
  /// Function `index` of a variable's basis: a level's indicator, a B-spline, or 0 for the number itself.
  struct Function {
    int variable = 0;
    int index = 0;
  };

  struct Term {
    std::string name;
    std::vector<int> columns;  ///< indices into `names`
  };

  std::vector<std::vector<Function>> products;  ///< one output's columns; the intercept is the empty product
  std::vector<std::string> names;               ///< R's; with several outputs, "output:name"
  std::vector<Term> terms;                      ///< "(Intercept)" too; with several outputs, each has its own
};

/// Applies R's rules for contrasts. `bases` has an entry for each variable.
Columns columns_of(const Formula& formula, std::span<const Basis> bases, std::span<const std::string> outputs);

}  // namespace tailgp
