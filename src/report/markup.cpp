#include "report/markup.hpp"

#include "store/utf8.hpp"
#include "table/spelling.hpp"

namespace tailgp {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : as_utf8(text)) {
    if (letter == '&') {
      result += "&amp;";
    } else if (letter == '<') {
      result += "&lt;";
    } else if (letter == '>') {
      result += "&gt;";
    } else {
      result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;  // XML has no control characters
    }
  }
  return result;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (std::size_t kept = 0; continues_character(text[end]) || ++kept < width;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

}  // namespace tailgp
