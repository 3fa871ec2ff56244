#include "table/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "table/number.hpp"

namespace tailgp::detail {

std::string Cells::place(std::int64_t row) const { return fmt::format("row {}", row + 1); }

bool Cells::is_missing(std::string_view text) const { return spells_missing(text); }

const Reading& Cells::reading(const Context& context) const {
  return reading_.get([&] {
    Reading result = read(context);
    const auto values = result.values();
    const auto fault = std::find_if(values.begin(), values.end(), [](double value) { return std::isinf(value); });
    if (fault != values.end()) result.first_fault = fault - values.begin();
    return result;
  });
}

const Labels& Cells::labels(const Context& context) const {
  return labels_.get([&] {
    fetch(context);
    return find_labels(*this, context);
  });
}

std::span<const double> numbers_with_infinities(const Column& column) {
  return column.cells()->is_formatted() ? column.cells()->reading({}).values() : column.numbers();
}

}  // namespace tailgp::detail
