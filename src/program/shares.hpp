// How the ranks under mpirun divide a file that each has read, and bring their groups' fits together.
#pragma once

#include <optional>
#include <string>

#include "ranks/ranks.hpp"
#include "tailgp/each.hpp"
#include "tailgp/table.hpp"

namespace tailgp::program {

/// This rank's rows: whole values of `column`, such that a pass costs each rank about the same.
Table share_of(const Table& table, const std::string& column, const Model& model, const Context& context, Ranks ranks);

/// As fit_each of the whole table, on rank 0. Without `to_save`, the groups have no standard errors.
std::optional<GroupFits> fit_each_share(const Model& model, const Table& table, const std::string& column,
                                        const FitOptions& options, bool to_save, Ranks ranks);

}  // namespace tailgp::program
