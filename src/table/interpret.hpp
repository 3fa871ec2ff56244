#pragma once

#include "table/cells.hpp"
#include "tailgp/csv.hpp"

namespace tailgp::detail {

/// What decides a column of numbers or dates whose own cells do not.
struct Notation {
  CsvOptions given{};
  char usual_mark = '.';  ///< the decimal mark of the file as a whole, or 0 if it has no clear one
};

/// Decides whether text spells numbers, dates or neither, and reads it.
Reading interpret(const Cells& cells, const Notation& notation, const Context& context);

/// Ends the sentence `column "x" holds "y", ...` for a faulty cell.
std::string explain_fault(std::string_view text, ColumnKind kind, std::string_view column);

}  // namespace tailgp::detail
