#include "fit/divided.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/gpu.hpp"
#include "cpu/host.hpp"
#include "family/family.hpp"
#include "fit/state.hpp"
#include "ranks/ranks.hpp"
#include "store/fields.hpp"
#include "tailgp/error.hpp"
#include "tailgp/table.hpp"

namespace tailgp {
namespace {

template <class T>
const T& comparable(const T& value) {
  return value;
}

auto comparable(const Family& family) { return std::pair(family.index(), held_shapes(family)); }

void require_one_model(const Model& model, Ranks ranks) {
  specify(model);  // its errors say more, and a NaN would differ from itself
  const auto compare = [&](const char* name, const auto& value) {
    if (ranks.all_equal(comparable(value))) return;
    throw InputError(fmt::format("The ranks' models differ in `{}`. Give all ranks the same model.", name));
  };
  store::fields(model, compare);
}

/// A rank without rows need not know the columns.
Table with_columns(const Table& table, Ranks ranks) {
  using Names = std::vector<std::string>;
  Names names;
  for (const Column& column : table.columns()) {
    if (table.rows() > 0) names.push_back(column.name());
  }
  names = ranks.agree(std::move(names), [](Names& earlier, const Names& later) {
    if (earlier.empty()) earlier = later;
  });
  if (table.rows() > 0 || names.empty()) return table;
  std::vector<Column> columns;
  for (std::string& name : names) columns.emplace_back(std::move(name), std::vector<double>());
  return Table(std::move(columns), table.source());
}

}  // namespace

ContextOptions detail::share_of_node(ContextOptions options, Network::Seat seat) {
  if (options.threads == 0) options.threads = std::max(1, usable_cores() / seat.sharers);
  if (options.backend != Backend::cpu && options.stream == nullptr && seat.index > 0) {
    if (const int gpus = count_gpus(); gpus > options.device) options.device = (options.device + seat.index) % gpus;
  }
  return options;
}

Context detail::context_on(Network& network, const ContextOptions& options) {
  const Network::Seat seat = network.seat();
  std::optional<Context> context;
  Ranks(network).together([&] { context.emplace(share_of_node(options, seat)); });
  return *context;
}

Fit detail::fit_on(Network& network, const Model& model, const Table& table, const FitOptions& options) {
  const Ranks ranks(network);
  const FitOptions own = ranks.rank() == 0 ? options : FitOptions{options.context};
  std::optional<Fit> result;
  ranks.together([&] {
    require_one_model(model, ranks);
    const Fit found = fit(model, with_columns(table, ranks), own, ranks);
    // Ranks may differ in their backend, and MPI does not promise them the same sums to the bit.
    result.emplace(std::make_shared<const FitState>(ranks.first(found.state())));
  });
  return *result;
}

}  // namespace tailgp
