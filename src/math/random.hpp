// Counter-based random numbers. A draw is a function of its seed, stream and index alone, so it is the same on every
// target and whichever thread asks for it.
#pragma once

#include "math/elementary.hpp"

namespace tailgp::math {

struct RandomBits {
  std::uint64_t low, high;
};

/// Philox-4x32-10. The counter's words are those of the index and then the stream, the lower one first.
TAILGP_INLINE RandomBits philox(std::uint64_t seed, std::uint64_t stream, std::uint64_t index) {
  using Word = std::uint32_t;
  Word key[] = {Word(seed), Word(seed >> 32)};
  Word state[] = {Word(index), Word(index >> 32), Word(stream), Word(stream >> 32)};
  TAILGP_UNROLL
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * state[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * state[2];
    state[0] = Word(second >> 32) ^ state[1] ^ key[0];
    state[1] = Word(second);
    state[2] = Word(first >> 32) ^ state[3] ^ key[1];
    state[3] = Word(first);
    key[0] += 0x9e3779b9;
    key[1] += 0xbb67ae85;
  }
  return {std::uint64_t{state[1]} << 32 | state[0], std::uint64_t{state[3]} << 32 | state[2]};
}

/// Strictly between 0 and 1.
TAILGP_INLINE double unit_interval(std::uint64_t bits) { return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52; }

TAILGP_INLINE double uniform(std::uint64_t seed, std::uint64_t stream, std::uint64_t index) {
  return unit_interval(philox(seed, stream, index).low);
}

/// A standard normal, by Box and Muller's method. It is not independent of the uniform at the same index.
TAILGP_INLINE double normal(std::uint64_t seed, std::uint64_t stream, std::uint64_t index) {
  const RandomBits bits = philox(seed, stream, index);
  return sqrt(-2 * log(unit_interval(bits.low))) * half_turn(unit_interval(bits.high)).sine;
}

/// Successive draws from the indices of a stream above 2^63, for methods that need an unknown number of them.
class RandomSequence {
 public:
  TAILGP_INLINE RandomSequence(std::uint64_t seed, std::uint64_t stream) : seed_(seed), stream_(stream) {}

  TAILGP_INLINE double uniform() { return math::uniform(seed_, stream_, index_++); }
  TAILGP_INLINE double normal() { return math::normal(seed_, stream_, index_++); }
  TAILGP_INLINE double exponential() { return -log(uniform()); }

  /// Gamma(shape, 1), by Marsaglia and Tsang's method.
  TAILGP_INLINE double gamma(double shape) {
    const double shrink = shape < 1 ? decay(exponential() / shape) : 1;
    const double centre = (shape < 1 ? shape + 1 : shape) - 1. / 3;
    const double spread = 1 / sqrt(9 * centre);
    while (true) {
      const double z = normal();
      const double root = 1 + spread * z;
      const double cube = root * root * root;
      if (root <= 0 || exponential() < centre * (cube - 1 - log(cube)) - 0.5 * z * z) continue;
      return shrink * centre * cube;
    }
  }

 private:
  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t index_ = std::uint64_t{1} << 63;
};

}  // namespace tailgp::math
