#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tailgp/each.hpp"
#include "tailgp/table.hpp"

namespace tailgp {

struct SimulateOptions {
  /// Observations to condition on. A subject that they lack is drawn from the model alone.
  std::optional<Table> given{};
  /// With a subject's name and rows, it decides the subject's draws: on any backend, and in any order of the rows.
  std::uint64_t seed = 1;
  Context context{};
};

struct Simulation {
  /// The design, then a column for each modelled response, under its name. As in Table::add, a name that is taken gets
  /// a suffix. A row that lacks a value which the model needs has NaN.
  Table table{};
  std::vector<std::string> notes{};  ///< what a reader should know, in sentences
};

/// Draws an observation for each row of the design, from a Fit or a GroupFits at its estimates. For a known truth, see
/// fit_at.
TAILGP_API Simulation simulate(const SavedModel& model, const Table& design, const SimulateOptions& options = {});

}  // namespace tailgp
