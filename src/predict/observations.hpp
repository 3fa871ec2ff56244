#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "predict/conditioning.hpp"
#include "predict/members.hpp"

namespace tailgp {

/// The rows that predictions or draws are conditioned on.
class Observations {
 public:
  /// Without a table, no subject has any.
  Observations(const Members& members, const std::optional<Table>& table, const Context& context);

  Parts parts;
  std::int64_t rows_left_out = 0;

  /// Each subject of `targets` with its observations, at its member's estimates, by member and then size.
  std::vector<Pairing> pair_with(const Parts& targets) const;

 private:
  const Members& members_;
  std::vector<std::unordered_map<std::string_view, std::int64_t>> subjects_;
};

/// Every subject of the parts, at its member's estimates.
std::vector<Pairing> all_subjects(const Members& members, const Parts& parts);

/// The device for this many passes over the parts, and this many predictions from them in each.
std::shared_ptr<Device> device_for(const Context& context, const Parts& parts, double passes, double targets = 0);

/// Throws unless the table has the model's subject column, if there is one.
void require_subjects(const Members& members, const Table& table);

/// Counts what a reader of predictions, draws or diagnoses should be told.
class Remarks {
 public:
  Remarks(const Members& members, const Observations& observations, const PartReader& reader, bool given);
  /// For rows that are conditioned on nothing else.
  Remarks(const Members& members, const PartReader& reader);

  void count(const Parts& targets, std::span<const Pairing> pairings);
  void count_failure(const Parts& parts, int member, std::int64_t subject);
  void count_failure(const Parts& targets, const Pairing& pairing) {
    count_failure(targets, pairing.design, pairing.targets.index);
  }

  std::int64_t new_subjects() const { return std::ssize(new_subjects_); }
  std::vector<std::string> notes() const;

 private:
  std::string name_of(const Parts& parts, int member, std::int64_t subject) const;

  const Members& members_;
  bool given_ = false;
  std::int64_t given_left_out_ = 0, without_fit_, left_out_ = 0, beyond_knots_ = 0;
  std::unordered_set<std::string> new_subjects_, failures_;
};

}  // namespace tailgp
