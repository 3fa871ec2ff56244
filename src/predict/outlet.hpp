#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "backend/buffer.hpp"
#include "backend/resources.hpp"
#include "math/real.hpp"

namespace tailgp {

/// Lets a device's jobs, or with no device the host, write to an array that may be in the host's memory or the GPU's.
class Outlet {
 public:
  /// `destination` may be null. If there are `gaps` that nobody will write, they get NaN.
  Outlet(Device* device, const Context& context, double* destination, std::size_t count, bool gaps)
      : destination_(destination), data_(destination), bytes_(count * sizeof(double)) {
    if (destination == nullptr) return;
    if (device != nullptr && !device->shares_host_memory()) {
      carrier_ = gpu_of(context);
      data_ = on_device_.emplace(*device).reserve(count);
      if (gaps) on_device_->upload(std::vector<double>(count, math::kNotANumber));
      return;
    }
    if (in_gpu_memory(destination)) {
      carrier_ = gpu_of(context);
      on_host_.resize(count);
      data_ = on_host_.data();
    }
    if (gaps) std::fill_n(data_, count, math::kNotANumber);
  }

  double* data() const { return data_; }

  /// When it returns, the array holds what was written.
  void deliver() const {
    if (carrier_) carrier_->copy(destination_, data_, bytes_);
  }

 private:
  double* destination_;
  double* data_;
  std::size_t bytes_;
  std::shared_ptr<Device> carrier_;
  std::optional<Buffer<double>> on_device_;
  std::vector<double> on_host_;
};

}  // namespace tailgp
