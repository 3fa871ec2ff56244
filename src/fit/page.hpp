#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tailgp {

/// Plain text for a terminal. Control characters, which names from a file may hold, become spaces.
class Page {
 public:
  using Row = std::vector<std::string>;

  /// After an empty line, unless it comes first.
  void heading(std::string_view text);
  /// Wrapped and indented. `lead` starts its first line.
  void paragraph(std::string_view text, std::string_view lead = "");
  /// The first column is set to the left and the others to the right. Rows may be short.
  void table(const std::vector<Row>& rows);

  std::string text() && { return std::move(text_); }

 private:
  void line(std::string text);

  std::string text_;
};

}  // namespace tailgp
