#pragma once

#include <cstdlib>
#include <string_view>

/// Each target defines this. An InputError is the right answer to bad input; any other exception is a finding.
void fuzz(std::string_view text);

inline void require(bool property) {
  if (!property) std::abort();
}
