// What a GroupFits holds.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fit/state.hpp"
#include "tailgp/each.hpp"

namespace tailgp {

struct GroupFit {
  std::string name;
  std::string message;  ///< why it failed
  FitState state;       ///< without a structure if the group's rows were refused
};

/// What it takes to compute the groups' information later. Most callers want only the table of estimates, and would
/// pay a fifth more time for standard errors that they never see.
struct DeferredInformation {
  std::shared_ptr<Device> device;
  std::vector<Design> designs;                    ///< one for each group
  std::vector<std::vector<std::size_t>> batches;  ///< groups that can share an engine
};

class detail::GroupFitsState {
 public:
  /// Throws InputError if two groups have one name.
  GroupFitsState(Model model, std::string column, std::vector<GroupFit> groups, DeferredInformation deferred = {});

  const Model& model() const { return model_; }
  const std::string& column() const { return column_; }
  std::optional<std::size_t> find(std::string_view name) const;

  /// Their information and their count of passes must not be read.
  const std::vector<GroupFit>& estimates() const { return groups_; }
  /// With everything.
  const std::vector<GroupFit>& complete() const;

 private:
  Model model_;
  std::string column_;
  mutable std::vector<GroupFit> groups_;
  std::unordered_map<std::string_view, std::size_t> positions_;
  mutable std::mutex completing_;
  mutable DeferredInformation deferred_;
};

using detail::GroupFitsState;

}  // namespace tailgp
