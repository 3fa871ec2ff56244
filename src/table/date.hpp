#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tailgp/csv.hpp"

namespace tailgp {

/// Days since 1970-01-01 00:00 UTC, from an ISO date, time or both, or from a date such as 31 Jan 2024 or 31/01/2024.
/// `order` applies to the last form alone. A time without a zone counts as UTC.
std::optional<double> parse_date(std::string_view text, DateOrder order);

/// In ISO form, with a time unless it is midnight, to the microsecond. Empty for NaN.
std::string_view format_date(double days, std::string& scratch);

}  // namespace tailgp
