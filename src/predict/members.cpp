#include "predict/members.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/resources.hpp"
#include "family/family.hpp"
#include "fit/groups.hpp"
#include "tailgp/error.hpp"

namespace tailgp {

Members::Members(SavedModel model, bool information) : model_(std::move(model)) {
  if (const Fit* fit = std::get_if<Fit>(&model_)) {
    members_.push_back({&usable(*fit), "", 0});
    return;
  }
  const GroupFitsState& state = std::get<GroupFits>(model_).state();
  const std::vector<GroupFit>& groups = information ? state.complete() : state.estimates();
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (groups[g].state.has_estimates()) members_.push_back({&groups[g].state, groups[g].name, g});
  }
  if (members_.empty()) throw InputError("No group of this model has estimates. Its table of fits says why.");
  const auto widths = [](const Member& m) { return std::pair(m.state->layout().fixed, m.state->layout().random); };
  std::stable_sort(members_.begin(), members_.end(), [&](auto& a, auto& b) { return widths(a) < widths(b); });
  of_group_.assign(groups.size(), -1);
  for (int member = 0; member < size(); ++member) of_group_[members_[member].group] = member;
}

int Members::find(std::string_view group) const {
  const std::optional<std::size_t> found = std::get<GroupFits>(model_).find(group);
  return found ? of_group_[*found] : -1;
}

const std::string* Members::column() const {
  const GroupFits* groups = std::get_if<GroupFits>(&model_);
  return groups != nullptr ? &groups->column() : nullptr;
}

FamilyConstants Members::constants(int member, const Theta& theta, std::int64_t size) const {
  const std::span shapes = std::span(theta).subspan((*this)[member].layout().shape_start());
  return family_constants(specification().model.family, shapes, size);
}

PartReader::PartReader(const Members& members, const Table& table, Reading reading, const Context& context)
    : members_(members), context_(context), rows_(static_cast<std::int64_t>(table.rows())) {
  source_.emplace(members.specification(), members.column() != nullptr ? with_fits(table) : table, reading, context,
                  &members[0].encoding);
}

Table PartReader::with_fits(const Table& table) {
  const Labels& groups = table[*members_.column()].labels(context_);
  std::vector<int> member_of(groups.names.size());
  std::transform(groups.names.begin(), groups.names.end(), member_of.begin(),
                 [&](const std::string& name) { return members_.find(name); });
  Labels members{{}, std::vector<std::string>(members_.size())};
  std::vector<std::int64_t> selected;
  for (std::int64_t row = 0; row < rows_; ++row) {
    if (groups.codes[row] < 0 || member_of[groups.codes[row]] < 0) continue;
    members.codes.push_back(member_of[groups.codes[row]]);
    selected.push_back(row);
  }
  rows_of_.emplace(members);
  return std::ssize(selected) == rows_ ? table : table.select(selected_.emplace(std::move(selected)));
}

Parts PartReader::read(std::int64_t begin, std::int64_t end) const {
  const auto between = [](std::span<const std::int64_t> rows, std::int64_t first, std::int64_t last) {
    return std::span(std::lower_bound(rows.begin(), rows.end(), first),
                     std::lower_bound(rows.begin(), rows.end(), last));
  };
  if (selected_) {
    const std::span own = between(*selected_, begin, end);
    begin = own.data() - selected_->data();
    end = begin + std::ssize(own);
  }
  Parts parts(members_.size());
  const auto encode_part = [&](int member, std::span<const std::int64_t> rows) {
    const FitState& state = members_[member];
    parts[member].design.structure = state.structure;
    if (!rows.empty()) parts[member] = encode(state.structure, state.encoding, *source_, rows, context_);
    if (!selected_) return;
    for (std::int64_t& row : parts[member].origin.rows) row = (*selected_)[row];
  };
  if (!rows_of_) {
    Array<std::int64_t> rows(end - begin);
    std::iota(rows.begin(), rows.end(), begin);
    encode_part(0, rows);
    return parts;
  }
  const std::int64_t grain = members_.size() * std::int64_t{4096} / (end - begin + 1) + 1;
  threads_of(context_).for_ranges(members_.size(), grain, [&](std::int64_t first, std::int64_t last, int) {
    for (auto member = static_cast<int>(first); member < last; ++member) {
      encode_part(member, between((*rows_of_)[member], begin, end));
    }
  });
  return parts;
}

std::vector<const Design*> designs_of(const Parts& parts) {
  std::vector<const Design*> designs;
  designs.reserve(parts.size());
  for (const Encoded& part : parts) designs.push_back(&part.design);
  return designs;
}

}  // namespace tailgp
