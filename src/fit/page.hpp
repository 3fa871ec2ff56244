#pragma once

#include <string>
#include <utility>
#include <vector>

namespace tailgp {

/// A part of a page, in plain text. Any of its contents may be empty.
struct Section {
  using Row = std::vector<std::string>;

  std::string heading{};
  std::vector<std::pair<std::string, std::string>> facts{};  ///< each a short label and its text
  std::vector<Row> table{};           ///< the header first; the first column names the rows; rows may be short
  std::vector<std::string> points{};  ///< sentences

  void fact(std::string label, std::string text) {
    if (!text.empty()) facts.emplace_back(std::move(label), std::move(text));
  }
};

/// For a terminal. Control characters, which names from a file may hold, become spaces.
std::string as_text(const std::vector<Section>& page);

}  // namespace tailgp
