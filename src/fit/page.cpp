#include "fit/page.hpp"

#include <algorithm>

namespace tailgp {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::string_view kIndent = "  ";

/// Characters of UTF-8, not bytes.
std::size_t width_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void Page::heading(std::string_view text) {
  if (!text_.empty()) text_ += '\n';
  line(std::string(text));
}

void Page::paragraph(std::string_view text, std::string_view lead) {
  std::string start = std::string(kIndent).append(lead);
  const std::size_t room = kWidth - start.size();
  while (!text.empty()) {
    std::size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    line(start + std::string(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
    start.assign(start.size(), ' ');
  }
}

void Page::table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const Row& row : rows) {
    std::string text;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - width_of(row[i]);
      text.append(kIndent).append(i == 0 ? 0 : padding, ' ').append(row[i]).append(i == 0 ? padding : 0, ' ');
    }
    line(std::move(text));
  }
}

void Page::line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  text_.append(text).push_back('\n');
}

}  // namespace tailgp
