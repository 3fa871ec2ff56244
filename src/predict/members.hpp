// A single fit and the fits of groups, under one description.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "design/grouping.hpp"
#include "family/posterior.hpp"
#include "fit/state.hpp"
#include "tailgp/each.hpp"

namespace tailgp {

/// The fits of a saved model that have estimates, with those of one layout side by side.
class Members {
 public:
  /// Throws InputError if there is none. Without `information`, theirs must not be read.
  Members(SavedModel model, bool information);

  int size() const { return static_cast<int>(members_.size()); }
  const FitState& operator[](int member) const { return *members_[member].state; }
  /// "" for a single fit.
  std::string_view name(int member) const { return members_[member].name; }
  /// -1 if no group of this name has estimates.
  int find(std::string_view group) const;

  const Specification& specification() const { return *members_[0].state->structure; }
  /// The column that names the groups, or null for a single fit.
  const std::string* column() const;

  FamilyConstants constants(int member, const Theta& theta, std::int64_t size) const;

 private:
  struct Member {
    const FitState* state;
    std::string_view name;
    std::size_t group;
  };

  SavedModel model_;
  std::vector<Member> members_;
  std::vector<int> of_group_;
};

/// Rows in their members' encodings: one entry for each member, perhaps without cells.
using Parts = std::vector<Encoded>;

/// Deals a table's rows to the members. Rows of other groups are not read at all, so their faults do no harm.
class PartReader {
 public:
  PartReader(const Members& members, const Table& table, Reading reading, const Context& context);

  Parts read(std::int64_t begin, std::int64_t end) const;
  Parts read() const { return read(0, rows_); }

  /// Those whose group has no estimates.
  std::int64_t rows_without_fit() const { return rows_ - static_cast<std::int64_t>(source_->table.rows()); }

 private:
  Table with_fits(const Table& table);

  const Members& members_;
  const Context& context_;
  std::int64_t rows_;
  std::optional<std::vector<std::int64_t>> selected_;  ///< the rows of the source's table, unless it has all
  std::optional<RowsByCode> rows_of_;
  std::optional<Source> source_;
};

std::vector<const Design*> designs_of(const Parts& parts);

}  // namespace tailgp
