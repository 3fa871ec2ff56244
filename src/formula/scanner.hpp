#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tailgp {

/// Reads the tokens of a formula or a kernel string. A read that does not match consumes nothing.
class Scanner {
 public:
  /// `role` names the string in messages: "mean", "random" or "kernel".
  Scanner(std::string_view role, std::string_view text);

  bool at_end();
  bool accept(char symbol);
  void expect(char symbol);
  void expect_end();

  /// A bare name, or one in backticks.
  std::optional<std::string> name();
  /// A name and then the symbol, such as `df =`.
  std::optional<std::string> name_before(char symbol);
  /// Consumes `function(`.
  bool accept_call(std::string_view function);
  /// Without a sign.
  std::optional<double> number();
  /// Text in single or double quotes.
  std::optional<std::string> quoted();

  /// Calls parse() one level deeper, so that no string can exhaust the stack.
  template <class Parse>
  auto nested(Parse parse) {
    descend();
    auto result = parse();
    --depth_;
    return result;
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  char peek();
  std::string enclosed();
  void descend();

  std::string_view role_, text_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

/// A column's name as a formula must spell it: in backticks, where it needs them.
std::string spelt(const std::string& name);

}  // namespace tailgp
