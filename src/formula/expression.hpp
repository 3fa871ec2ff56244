#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace tailgp {

class Scanner;

/// Arithmetic on columns, such as `log(x + 1)`.
struct Expression {
  enum class Kind { number, column, call, add, subtract, multiply, divide, power };
  Kind kind = Kind::number;
  double number = 0;
  std::string name{};  ///< of the column or the function
  std::vector<Expression> operands{};
  std::string text{};  ///< as R would print it
};

/// A whole arithmetic expression.
Expression parse_expression(Scanner& scanner);

/// What follows a name that was just read: a function's argument, or nothing if it names a column.
Expression parse_named(Scanner& scanner, const std::string& name);

/// The columns that it reads, each once.
std::vector<std::string> columns_of(const Expression& expression);

/// Its values on the rows from `first` on, given the values of columns_of(expression).
void evaluate(const Expression& expression, std::span<const std::string> names,
              std::span<const std::span<const double>> columns, std::size_t first, std::span<double> values);

}  // namespace tailgp
