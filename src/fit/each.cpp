// Many fits in one search.
#include "tailgp/each.hpp"

#include <utility>

#include "backend/resources.hpp"
#include "design/prepare.hpp"
#include "engine/solver_choice.hpp"
#include "fit/groups.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

/// Groups in one information pass, which bounds its memory.
constexpr std::size_t kBatch = 1 << 14;

/// The groups that go into the search.
struct Entrants {
  std::vector<std::size_t> groups;
  std::vector<const Design*> designs;
  std::vector<Theta> starts;
};

std::shared_ptr<Device> device_for(const Context& context, const std::vector<Group>& groups) {
  double flops = 0, bytes = 0;
  for (const Group& group : groups) {
    if (!group.prepared) continue;
    flops += search_cost(group.prepared->design);
    bytes += bytes_of(group.prepared->design);
  }
  return tailgp::device_for(context, flops, bytes);
}

Entrants entrants_of(std::vector<Group>& groups, const Device& device, const std::optional<Fit>& start) {
  Entrants entrants;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].prepared) continue;
    const Design& design = groups[i].prepared->design;
    try {
      check_memory(device, design, solver_for(design));
      if (start) entrants.starts.push_back(start_from(*start, *groups[i].prepared));
    } catch (const InputError& error) {
      groups[i].error = error.what();
      continue;
    }
    entrants.groups.push_back(i);
    entrants.designs.push_back(&design);
  }
  return entrants;
}

}  // namespace

GroupFits fit_each(const Model& model, const Table& table, std::string_view column, const FitOptions& options) {
  std::vector<Group> groups = prepare_each(model, table, std::string(column), options.context);
  DeferredInformation deferred{device_for(options.context, groups), {}, {}};
  const Entrants entrants = entrants_of(groups, *deferred.device, options.start);
  SearchResult found;
  if (!entrants.designs.empty()) found = search(deferred.device, entrants.designs, entrants.starts, options.progress);

  std::vector<GroupFit> fits(groups.size());
  for (const Bucket& bucket : found.buckets) {
    std::vector<std::size_t> batch;
    for (int member = 0; member < std::ssize(bucket.members); ++member) {
      const std::size_t group = entrants.groups[bucket.members[member]];
      FitState& state = fits[group].state = state_of(*groups[group].prepared);
      state.optimum = std::move(found.optima[bucket.members[member]]);
      state.backend = deferred.device->name();
      state.solver = bucket.engine.solver(member);
      if (!state.has_estimates()) groups[group].error = status_note(state.optimum.status);
      if (wants_information(state)) batch.push_back(group);
      if (batch.size() == kBatch) deferred.batches.push_back(std::exchange(batch, {}));
    }
    if (!batch.empty()) deferred.batches.push_back(std::move(batch));
  }
  found = {};  // its engines point into the designs

  deferred.designs.resize(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    fits[i].name = std::move(groups[i].name);
    fits[i].message = std::move(groups[i].error);
    if (groups[i].prepared) deferred.designs[i] = std::move(groups[i].prepared->design);
  }
  return GroupFits(
      std::make_shared<const GroupFitsState>(model, std::string(column), std::move(fits), std::move(deferred)));
}

}  // namespace tailgp
