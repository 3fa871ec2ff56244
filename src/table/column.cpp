#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "backend/resources.hpp"
#include "table/date.hpp"
#include "table/deferred.hpp"
#include "table/interpret.hpp"
#include "table/number.hpp"
#include "table/spelling.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

using detail::Cells;
using detail::Reading;

class Doubles final : public Cells {
 public:
  Doubles(std::span<const double> values, std::shared_ptr<const void> owner, ColumnKind kind)
      : values_(values), owner_(std::move(owner)), kind_(kind) {}

  std::int64_t size() const override { return std::ssize(values_); }

  std::string_view text(std::int64_t row, std::string& scratch) const override {
    return kind_ == ColumnKind::dates ? format_date(values_[row], scratch) : format_number(values_[row], scratch);
  }

  bool is_formatted() const override { return true; }

  bool exact_keys(std::int64_t first, std::span<std::uint64_t> keys) const override {
    if (kind_ == ColumnKind::dates) return false;  // their text is rounded
    for (std::uint64_t& key : keys) key = std::bit_cast<std::uint64_t>(values_[first++] + 0.0);  // -0 becomes 0
    return true;
  }

 private:
  Reading read(const Context&) const override { return {.kind = kind_, .viewed = values_}; }

  std::span<const double> values_;
  std::shared_ptr<const void> owner_;
  ColumnKind kind_;
};

class Integers final : public Cells {
 public:
  Integers(std::span<const std::int64_t> values, std::shared_ptr<const void> owner)
      : values_(values), owner_(std::move(owner)) {}

  std::int64_t size() const override { return std::ssize(values_); }

  std::string_view text(std::int64_t row, std::string& scratch) const override {
    scratch.resize(20);
    return {scratch.data(), std::to_chars(scratch.data(), scratch.data() + scratch.size(), values_[row]).ptr};
  }

  bool is_formatted() const override { return true; }

  bool exact_keys(std::int64_t first, std::span<std::uint64_t> keys) const override {
    std::copy_n(values_.begin() + first, keys.size(), keys.begin());
    return true;
  }

 private:
  Reading read(const Context&) const override { return {.parsed = Array<double>(values_.begin(), values_.end())}; }

  std::span<const std::int64_t> values_;
  std::shared_ptr<const void> owner_;
};

class Strings final : public Cells {
 public:
  explicit Strings(std::vector<std::string> cells) : cells_(std::move(cells)) {}

  std::int64_t size() const override { return std::ssize(cells_); }
  std::string_view text(std::int64_t row, std::string&) const override { return cells_[row]; }

 private:
  Reading read(const Context& context) const override { return detail::interpret(*this, {}, context); }

  std::vector<std::string> cells_;
};

class Categories final : public Cells {
 public:
  Categories(std::string_view column, Labels given) : given_(std::move(given)) {
    for (const std::int32_t code : given_.codes) {
      if (code >= -1 && code < std::ssize(given_.names)) continue;
      throw InputError(
          fmt::format("Column {} holds the code {}, but has {} names.", excerpt(column), code, given_.names.size()));
    }
  }

  std::int64_t size() const override { return std::ssize(given_.codes); }

  std::string_view text(std::int64_t row, std::string&) const override {
    return given_.codes[row] < 0 ? std::string_view() : given_.names[given_.codes[row]];
  }

  bool is_missing(std::string_view text) const override { return text.empty(); }

 private:
  Reading read(const Context& context) const override {
    Reading reading = detail::interpret(*this, {}, context);
    reading.kind = ColumnKind::text;
    return reading;
  }

  Labels given_;
};

std::shared_ptr<const Cells> owning(std::vector<double> values, ColumnKind kind) {
  const auto owner = std::make_shared<const std::vector<double>>(std::move(values));
  return std::make_shared<Doubles>(*owner, owner, kind);
}

template <class T>
Column view_on_gpu(const std::string& name, std::span<const T> values, std::shared_ptr<const void> owner) {
  const auto download = [name, values, owner = std::move(owner)](const Context& context) {
    const auto copy = std::make_shared<Array<T>>(values.size());
    gpu_of(context)->copy(copy->data(), values.data(), values.size_bytes());
    return Column::view(name, std::span<const T>(*copy), copy);
  };
  return {name, detail::deferred_cells(std::ssize(values), download)};
}

void check_row(const Column& column, std::size_t row) {
  if (row < column.size()) return;
  throw InputError(
      fmt::format("Column {} has {} rows, so none has the index {}.", excerpt(column.name()), column.size(), row));
}

}  // namespace

Column::Column(std::string name, std::shared_ptr<const Cells> cells)
    : name_(std::move(name)), cells_(std::move(cells)) {}

Column::Column(std::string name, std::vector<double> numbers)
    : Column(std::move(name), owning(std::move(numbers), ColumnKind::numbers)) {}

Column::Column(std::string name, std::vector<std::string> cells)
    : Column(std::move(name), std::make_shared<Strings>(std::move(cells))) {}

Column::Column(std::string name, Labels labels)
    : name_(std::move(name)), cells_(std::make_shared<Categories>(name_, std::move(labels))) {}

Column Column::view(std::string name, std::span<const double> numbers, std::shared_ptr<const void> owner) {
  if (!numbers.empty() && in_gpu_memory(numbers.data())) return view_on_gpu(name, numbers, std::move(owner));
  return {std::move(name), std::make_shared<Doubles>(numbers, std::move(owner), ColumnKind::numbers)};
}

Column Column::view(std::string name, std::span<const std::int64_t> integers, std::shared_ptr<const void> owner) {
  if (!integers.empty() && in_gpu_memory(integers.data())) return view_on_gpu(name, integers, std::move(owner));
  return {std::move(name), std::make_shared<Integers>(integers, std::move(owner))};
}

Column Column::dates(std::string name, std::vector<double> days) {
  return {std::move(name), owning(std::move(days), ColumnKind::dates)};
}

std::size_t Column::size() const { return cells_->size(); }

ColumnKind Column::kind(const Context& context) const { return cells_->reading(context).kind; }

std::span<const double> Column::numbers(const Context& context) const {
  const Reading& reading = cells_->reading(context);
  if (reading.first_fault < 0) return reading.values();
  const std::string cell = text(reading.first_fault);
  throw InputError(fmt::format("{}: column {} holds {}, {}", place(reading.first_fault), excerpt(name_), excerpt(cell),
                               detail::explain_fault(cell, reading.kind, name_)));
}

const Labels& Column::labels(const Context& context) const { return cells_->labels(context); }

std::string Column::text(std::size_t row) const {
  check_row(*this, row);
  std::string scratch;
  return std::string(cells_->text(static_cast<std::int64_t>(row), scratch));
}

std::string Column::place(std::size_t row) const {
  check_row(*this, row);
  return cells_->place(static_cast<std::int64_t>(row));
}

}  // namespace tailgp
