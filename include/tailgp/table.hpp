#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailgp/context.hpp"
#include "tailgp/export.hpp"

namespace tailgp {

/// Text as codes: row i holds names[codes[i]], and a code of -1 is a missing value.
struct Labels {
  std::vector<std::int32_t> codes{};
  std::vector<std::string> names{};
};

enum class ColumnKind { numbers, dates, text };

namespace detail {
class Cells;
}

/// A name and an unchanging list of cells, which copies share. Cells are parsed on first use and the result is kept, so
/// a column that nobody uses costs no time and raises no error. Any number of threads may read one column.
class TAILGP_API Column {
 public:
  /// NaN is a missing value.
  Column(std::string name, std::vector<double> numbers);
  /// Read like the cells of a CSV file: they may spell numbers or dates, and "", "NA" and "NaN" are missing.
  Column(std::string name, std::vector<std::string> cells);
  /// A categorical column. It is text, whatever its names look like.
  Column(std::string name, Labels labels);
  Column(std::string name, std::shared_ptr<const detail::Cells> cells);

  /// Views the caller's array, which must stay alive and unchanged while the column is in use. `owner` is kept as long.
  static Column view(std::string name, std::span<const double> numbers, std::shared_ptr<const void> owner = {});
  static Column view(std::string name, std::span<const std::int64_t> integers, std::shared_ptr<const void> owner = {});
  /// From days since 1970-01-01.
  static Column dates(std::string name, std::vector<double> days);

  const std::string& name() const { return name_; }
  std::size_t size() const;

  /// Numbers with a few stray words among them are still numbers, so that the words are reported.
  ColumnKind kind(const Context& context = {}) const;

  /// NaN where a value is missing; dates are days since 1970-01-01. Valid while any copy of the column lives. Throws,
  /// with the place, for a cell that is infinite, ambiguous or not a number.
  std::span<const double> numbers(const Context& context = {}) const;

  /// The distinct cells of any column, as text and in order of first appearance: "007" and "7" differ.
  const Labels& labels(const Context& context = {}) const;

  /// One cell as it was given. A number has the shortest form that reads back to it.
  std::string text(std::size_t row) const;

  /// For messages, and not fast: "visits.csv, line 214", or "row 213" counting from 1.
  std::string place(std::size_t row) const;

  Column renamed(std::string name) const { return {std::move(name), cells_}; }
  const std::shared_ptr<const detail::Cells>& cells() const { return cells_; }

 private:
  std::string name_;
  std::shared_ptr<const detail::Cells> cells_;
};

/// Columns of one length: the library's input, and its tabular output. Copies are cheap.
class TAILGP_API Table {
 public:
  Table() = default;
  /// `source` names the table in messages, as a file's path does. Throws if the columns differ in length.
  explicit Table(std::vector<Column> columns, std::string source = "the table");

  std::size_t rows() const { return columns_.empty() ? 0 : columns_.front().size(); }
  const std::vector<Column>& columns() const { return columns_; }
  const std::string& source() const { return source_; }

  /// The column of exactly this name, or else of this name but for case and padding, or else null. Throws if several
  /// columns match equally well.
  const Column* find(std::string_view name) const;

  /// As find, but a name that matches nothing throws, with the nearest one.
  const Column& operator[](std::string_view name) const;

  /// As Column::place.
  std::string place(std::size_t row) const;

  /// These rows, in this order, repeats allowed. They keep their places and their column's kind, and only their own
  /// cells can raise errors.
  Table select(std::vector<std::int64_t> rows) const;

  /// Appends a column and overwrites none: if its name is taken, it becomes name_2, name_3, ...
  void add(const Column& column);

 private:
  std::vector<Column> columns_;
  std::string source_ = "the table";
};

/// The rows of all tables, with columns matched by name. Using a column that one of them lacks is an error.
TAILGP_API Table concatenate(std::span<const Table> tables);

}  // namespace tailgp
