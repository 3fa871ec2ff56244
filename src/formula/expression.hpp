#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tailgp {

class Scanner;

/// Arithmetic on columns, such as `log(x + 1)`.
struct Expression {
  enum class Kind { number, column, unary, binary };
  Kind kind = Kind::number;
  std::string text{};  ///< as R would print it
  double number = 0;
  std::string column{};
  double (*unary)(double) = nullptr;
  double (*binary)(double, double) = nullptr;
  std::vector<Expression> operands{};
};

Expression column_expression(const std::string& name);

Expression parse_expression(Scanner& scanner);

/// A number, a column, a function's call or an expression in brackets.
Expression parse_operand(Scanner& scanner);

/// The columns that it reads, each once.
std::vector<std::string> columns_in(const Expression& expression);

/// Fills `values`, given where each column's values for the same rows begin.
void evaluate(const Expression& expression, const std::function<const double*(const std::string&)>& column,
              std::span<double> values);

}  // namespace tailgp
