#pragma once

#include <span>

#include "backend/buffer.hpp"
#include "design/prepare.hpp"

namespace tailgp {

/// Replaces the response of a design, wherever an engine reads it.
class Response {
 public:
  /// `resident` is the copy of the design's values in the memory of `device`, or null if the engine reads the host's.
  Response(Encoded& encoded, Device& device, double* resident);

  /// The values are in the table's order, on the host or a GPU, and may be changed once it returns.
  void set(std::span<const double> values, const Context& context);

  /// Brings the host's design up to date, after values that went from GPU to GPU.
  void download();

  /// Throws InputError if, in the host's design, a value is not finite, or an output leaves nothing to estimate.
  void require_fittable() const;

 private:
  std::int64_t source_of(std::int64_t cell) const;
  void upload_indices();
  void set_from_host(std::span<const double> values);
  void write_host(std::span<const double> cells);

  Design& design_;
  const Origin& origin_;
  Device& device_;
  double* resident_;
  bool host_is_behind_ = false;
  Buffer<std::int64_t> sources_{device_}, places_{device_};  ///< of each cell, in the caller's values and the design's
  Buffer<double> cells_{device_};
};

}  // namespace tailgp
