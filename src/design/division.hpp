// What a table needs when its subjects are divided among several ranks.
#pragma once

#include <cstdint>
#include <vector>

#include "design/source.hpp"

namespace tailgp {

/// The kind that the ranks' parts of a column have together. As in `concatenate`, a part without values has no say, and
/// words beside numbers or dates are strays.
ColumnKind kind_of(const Column& part, const Context& context, Ranks ranks);

/// Throws if two ranks hold rows of one subject.
void require_whole_subjects(const Source& source, const Origin& origin);

/// Where each subject would stand in one design of all ranks' subjects.
std::vector<std::int64_t> places_of_subjects(const Encoded& grouped, Ranks ranks);

}  // namespace tailgp
