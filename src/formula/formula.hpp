#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formula/expression.hpp"

namespace tailgp {

/// What a formula's terms are products of.
struct Variable {
  enum class Kind { plain, factor, spline };  ///< a plain column of text is a factor too
  Kind kind = Kind::plain;
  std::string label{};  ///< as it stands in the names of coefficients
  Expression argument{};
  std::optional<std::string> reference{};  ///< of a factor
  int df = 0;                              ///< of a spline
};

/// A parsed formula, with its products multiplied out.
struct Formula {
  using Term = std::vector<int>;  ///< ascending indices into `variables`

  std::vector<Expression> responses;
  std::vector<Variable> variables;
  bool intercept = false;
  std::vector<Term> terms;  ///< in the order in which they were written
};

/// "response ~ terms"
Formula parse_mean(std::string_view text);

/// "terms" or "~ terms". An empty string has no intercept and no terms.
Formula parse_random(std::string_view text);

}  // namespace tailgp
