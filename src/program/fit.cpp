#include <fmt/core.h>

#include <functional>
#include <iostream>

#include "program/commands.hpp"
#include "program/console.hpp"
#include "program/setup.hpp"
#include "tailgp/each.hpp"
#include "tailgp/error.hpp"

namespace tailgp::program {
namespace {

bool is_usable(Status status) { return status != Status::failed && status != Status::cancelled; }

Exit fit_whole(const FitCommand& command, const Model& model, const Table& table, const Context& context) {
  const Fit result = [&] {
    FitMonitor monitor;
    return fit(model, table, {.context = context, .progress = std::ref(monitor)});
  }();
  const bool usable = is_usable(result.status());
  if (usable && !command.out.empty()) result.save(command.out);
  std::cout << (command.json ? result.to_json(command.inference) + '\n' : result.summary(command.inference));
  if (!result.converged()) {
    const bool unsaved = !usable && !command.out.empty();
    tell(fmt::format("The fit did not converge: {}.{}", name_of(result.status()), unsaved ? " It was not saved." : ""));
  }
  return usable ? Exit::success : Exit::no_result;
}

Exit fit_groups(const FitCommand& command, const Model& model, const Table& table, const Context& context) {
  const GroupFits fits = [&] {
    FitMonitor monitor;
    return fit_each(model, table, command.each, {.context = context, .progress = std::ref(monitor)});
  }();
  std::size_t converged = 0;
  bool any_usable = false, cancelled = false;
  for (std::size_t group = 0; group < fits.size(); ++group) {
    converged += fits.status(group) == Status::converged ? 1 : 0;
    any_usable = any_usable || is_usable(fits.status(group));
    cancelled = cancelled || fits.status(group) == Status::cancelled;
  }
  const bool usable = any_usable && !cancelled;
  if (usable && !command.out.empty()) fits.save(command.out);
  write_csv(fits.table(), std::cout, context);
  if (converged < fits.size()) {
    tell(fmt::format("{} of {} groups did not converge; the columns status and message say why.{}",
                     fits.size() - converged, fits.size(), usable || command.out.empty() ? "" : " Nothing was saved."));
  }
  return usable ? Exit::success : Exit::no_result;
}

}  // namespace

Exit run(const FitCommand& command) {
  Model model = command.model;
  model.family = family_named(command.family, command.nu, command.gamma);
  if (const double level = command.inference.level; !(level > 0 && level < 1)) {
    throw InputError(fmt::format("--level is {}, but must lie between 0 and 1, as 0.95 does.", level));
  }
  check_output_path(command.out, {command.data});
  const Context context = make_context(command.context);
  const Table table = read_csv(command.data, command.csv, context);
  return command.each.empty() ? fit_whole(command, model, table, context) : fit_groups(command, model, table, context);
}

}  // namespace tailgp::program
