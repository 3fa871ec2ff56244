#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "design/prepare.hpp"
#include "design/rows.hpp"
#include "tailgp/table.hpp"

namespace tailgp {

/// The columns of a table that a model reads, with its expressions evaluated. Threads may share it. It throws for a
/// column that is absent or unreadable; a value that the model cannot take is refused when its row is used.
class Source {
 public:
  using Numbers = std::span<const double>;

  /// One variable of a formula: numbers, or else a factor.
  struct Values {
    Numbers numbers{};
    const Labels* labels = nullptr;
    bool numeric_labels = false;  ///< "1" and "1.0" are then one level
  };

  /// With an encoding, each variable is read as it was for that; without, text is a factor.
  Source(const Specification& specification, const Table& table, Reading reading, const Context& context,
         const Encoding* encoding = nullptr, Ranks ranks = {});
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// How many cells a row gives: 0 if it lacks a value.
  int cells(std::int64_t row) const {
    if (cells_[row] == kRefused) refuse(row);
    return cells_[row];
  }

  template <class F>
  void for_used(Rows rows, F f) const {
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      if (cells_[rows[i]] != 0) f(rows[i]);
    }
  }

  /// Why so many rows are left out, as a sentence.
  std::string describe_missing(Rows rows) const;

  const Table table;
  const Reading reading;
  const Ranks ranks;                       ///< that hold the other parts of the table
  std::vector<Numbers> responses, inputs;  ///< empty where the reading leaves them out
  Numbers error_sd;                        ///< likewise
  const Labels* subjects = nullptr;
  std::vector<Values> fixed, random;
  std::vector<std::string> dates;

 private:
  static constexpr std::uint8_t kRefused = 255;

  enum class Role { covariate, response, error_sd };

  struct Quantity {
    Expression expression;
    Role role;
    Numbers values;
  };

  Numbers read(const Expression& expression, Role role, const Context& context);
  Numbers read_column(const std::string& name, const Context& context);
  Numbers compute(const Expression& expression, const Context& context);
  const Labels* read_labels(const std::string& name, const Context& context);
  std::vector<Values> read(const Formula& formula, const Encoding::Part* part, const Context& context);
  void check_dates(const Encoding& encoding) const;
  void count_cells(int outputs, std::int64_t begin, std::int64_t end);
  bool required(const Quantity& quantity) const;
  [[noreturn]] void refuse(std::int64_t row) const;

  std::vector<Quantity> quantities_;
  std::vector<std::pair<std::string, const Labels*>> labelled_;
  std::vector<Array<double>> computed_;
  Array<std::uint8_t> cells_;
};

}  // namespace tailgp
