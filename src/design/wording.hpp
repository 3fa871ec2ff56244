#pragma once

#include <span>
#include <string>

#include "table/spelling.hpp"

namespace tailgp {

/// For messages: "a", "b" and "c". A long list is cut short.
inline std::string listed(std::span<const std::string> names) {
  constexpr std::size_t kShown = 8;
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i == kShown) return list + " and " + std::to_string(names.size() - i) + " more";
    if (i > 0) list += i + 1 == names.size() ? " and " : ", ";
    list += excerpt(names[i]);
  }
  return list;
}

}  // namespace tailgp
