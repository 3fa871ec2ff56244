// Questions of order about values that are spread over the ranks. No rank gets much more than its share of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ranks/ranks.hpp"

namespace tailgp {

/// The values that sorting those of all ranks would put at `places`. They must be finite, and none may be -0.
std::vector<double> values_at(std::span<const std::int64_t> places, std::span<const double> mine, Ranks ranks);

/// Where sorting the keys of all ranks would put each of mine. They must all differ.
std::vector<std::int64_t> places_of(std::span<const std::string> mine, Ranks ranks);

struct Repeat {
  std::string name;
  int first_rank = 0, second_rank = 0;
};

/// The least name that two ranks hold.
std::optional<Repeat> first_repeat(std::span<const std::string> mine, Ranks ranks);

}  // namespace tailgp
