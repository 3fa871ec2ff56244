#pragma once

#include <span>

#include "backend/buffer.hpp"
#include "jobs/batch.hpp"
#include "model/structure.hpp"

namespace tailgp {

/// A model's kernel in a device's memory.
class ResidentModel {
 public:
  ResidentModel(Device& device, const Kernel& kernel, const Layout& layout, bool restricted);

  const ModelCode& code() const { return code_; }

  /// Fills a parameter set, but for REML's root.
  void write_set(std::span<const double> theta, double* set) const;

 private:
  std::vector<Kernel::Term> terms_;
  Buffer<int> inputs_;
  Buffer<double> tables_;
  Buffer<FactorCode> factors_;
  ModelCode code_;
};

}  // namespace tailgp
