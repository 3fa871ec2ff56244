#pragma once

#include <vector>

#include "backend/buffer.hpp"
#include "predict/kriging_solver.hpp"
#include "state_space/form.hpp"

namespace tailgp {

/// Prediction, leave-one-out and draws, in time linear in the observed cells and the targets. It keeps nothing.
class SeriesKriging : public KrigingSolver {
 public:
  SeriesKriging(Device& device, const Structure& structure);

  void condition(const Kriging& kriging, std::span<const KrigingCase> cases) override { run(kriging, cases); }
  void draw(const Kriging& kriging, std::span<const KrigingCase> cases) override { run(kriging, cases); }

 private:
  void run(const Kriging& kriging, std::span<const KrigingCase> cases);

  Device& device_;
  StateForm form_;
  std::vector<KrigingItem> items_;
  Buffer<KrigingItem> device_items_{device_};
};

}  // namespace tailgp
