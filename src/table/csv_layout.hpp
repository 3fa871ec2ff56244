#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/csv_syntax.hpp"

namespace tailgp {

struct CsvLayout {
  CsvSyntax syntax{};
  std::vector<std::string> names{};  ///< none if the text is blank
  std::size_t data_begin = 0;        ///< the offset of the line after the header
  char usual_mark = '.';             ///< as in Notation
};

/// Finds the separator, the header and the decimal mark from the first lines of `text`, which ends with `newline`.
CsvLayout find_layout(std::string_view text, char newline);

}  // namespace tailgp
