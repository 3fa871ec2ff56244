#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tailgp {

/// "", "NA", "NaN" and their like.
bool spells_missing(std::string_view text);

/// A number as programs write it, with `mark` as its decimal mark, or with none if that is 0. One beyond the range of
/// a double is infinite.
std::optional<double> parse_plain_number(std::string_view text, char mark);

/// Also as people write it: padded, with a typographic minus, or in groups of thousands such as 1,234.5 and 1 234,5.
std::optional<double> parse_number(std::string_view text, char mark);

/// The shortest text that reads back to `value`, with no exponent for whole numbers, and empty for NaN.
std::string_view format_number(double value, std::string& scratch);

}  // namespace tailgp
