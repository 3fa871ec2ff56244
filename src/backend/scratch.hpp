#pragma once

#include <algorithm>

#include "backend/buffer.hpp"

namespace tailgp {

/// What stands behind Queue::scratch on either device.
class Scratch {
 public:
  explicit Scratch(Device& device) : device_(device), buffer_(device) {}

  Queue::Slots slots(std::size_t doubles, std::int64_t wanted) {
    if (const std::size_t held = buffer_.capacity(); doubles * wanted > held) {
      const std::size_t room = std::min(kMostDoubles, (held + device_.available_memory() / sizeof(double)) / 2);
      wanted = std::clamp<std::int64_t>(std::max(room, held) / doubles, 1, wanted);
    }
    return {buffer_.reserve(doubles * wanted), wanted};
  }

 private:
  static constexpr std::size_t kMostDoubles = std::size_t{1} << 28;

  Device& device_;
  Buffer<double> buffer_;
};

}  // namespace tailgp
