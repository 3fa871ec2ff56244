#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "tailgp/context.hpp"
#include "tailgp/export.hpp"
#include "tailgp/table.hpp"

namespace tailgp {

enum class DecimalMark { point, comma };

/// Of dates that end with the year, such as 01/02/2024.
enum class DateOrder { day_first, month_first };

/// Only for what a file leaves ambiguous. Without them, an ambiguous column throws when it is used.
struct CsvOptions {
  std::optional<DecimalMark> decimal{};
  std::optional<DateOrder> dates{};
};

/// Reads UTF-8 text that is separated by commas, semicolons, tabs or bars, as people save it: with title rows, empty
/// rows, quotes and decimal commas. The path "-" is standard input.
TAILGP_API Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {},
                          const Context& context = {});

/// As read_csv, from memory. `source` names the text in messages.
TAILGP_API Table parse_csv(std::string_view text, std::string source = "the text", const CsvOptions& options = {},
                           const Context& context = {});

/// Numbers are written so that they read back exactly, NaN as an empty cell, and cells from a file as they were. Text
/// that a spreadsheet would run as a formula gets a leading apostrophe, which read_csv takes off again. Throws if the
/// stream fails.
TAILGP_API void write_csv(const Table& table, std::ostream& out, const Context& context = {});

}  // namespace tailgp
