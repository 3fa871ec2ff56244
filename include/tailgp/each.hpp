#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "tailgp/fit.hpp"

namespace tailgp {

namespace detail {
class GroupFitsState;
}

/// One fit for each group of a table, in order of first appearance. Like a Fit, it never changes, is cheap to copy and
/// may be shared between threads.
class TAILGP_API GroupFits {
 public:
  explicit GroupFits(std::shared_ptr<const detail::GroupFitsState> state) : state_(std::move(state)) {}

  const Model& model() const;
  /// The column that names the groups.
  const std::string& column() const;

  std::size_t size() const;
  const std::string& group(std::size_t index) const;
  std::optional<std::size_t> find(std::string_view group) const;
  Status status(std::size_t index) const;
  /// Why the group failed, or nothing.
  const std::string& message(std::size_t index) const;

  /// A row for each group: its name, status, loglik, observations, a column for each estimate, and message.
  Table table() const;

  /// The same, to the bit, as a fit of this group alone. Throws InputError, with the reason, if the group failed.
  /// The first call of this or of the two below computes all groups' standard errors, in the context of the fit.
  Fit fit(std::size_t index) const;

  /// The text of a model file. It holds the groups' names, but no rows.
  std::string serialize() const;
  /// Writes that text. If it throws, an earlier file of this name is still whole.
  void save(const std::filesystem::path& path) const;

  const detail::GroupFitsState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::GroupFitsState> state_;
};

/// Fits the model to each group of rows that `column` names, all in shared launches. A group whose own rows cannot be
/// fitted fails alone; a model that suits no table of these columns throws InputError.
TAILGP_API GroupFits fit_each(const Model& model, const Table& table, std::string_view column,
                              const FitOptions& options = {});

/// What a model file holds.
using SavedModel = std::variant<Fit, GroupFits>;

/// Both throw InputError for text that is cut short, malformed, or of a newer format.
TAILGP_API SavedModel load_model(const std::filesystem::path& path);
TAILGP_API SavedModel deserialize_model(std::string_view text);

}  // namespace tailgp
