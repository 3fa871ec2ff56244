#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "ranks/ranks.hpp"
#include "search/subsample.hpp"

namespace tailgp {

/// What a search asks of its engines. Where a design is divided, rank 0 alone searches, since the last bit of a
/// logarithm could make two processors take different steps. It broadcasts each order, and the other ranks obey.
class Orders {
 public:
  Orders(std::shared_ptr<Device> device, Ranks ranks) : device_(std::move(device)), ranks_(ranks) {}

  /// An engine for subsamples, which replaces the last one.
  Engine open(int sample, std::vector<const Design*> subsamples);
  void pass(Engine& engine, int sample, Depth depth, std::span<const Request> requests, std::span<Totals> totals);
  bool follow_lengthscales(Engine& whole, int design, std::span<const double> theta);
  /// The last order, however the search has ended.
  void dismiss();

  /// For all ranks but 0. Returns when they are dismissed.
  void obey(Engine& whole, const Samples& samples);

 private:
  enum class Kind { open, pass, follow_lengthscales, dismiss };

  void announce(Kind kind, int sample = 0, Depth depth = {}, std::span<const Request> requests = {});

  std::shared_ptr<Device> device_;
  Ranks ranks_;
  std::vector<double> message_;  ///< the kind, the sample, the depth, and then each request's theta
};

}  // namespace tailgp
