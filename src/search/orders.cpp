#include "search/orders.hpp"

#include <optional>

namespace tailgp {
namespace {

constexpr std::size_t kFirstTheta = 3;

}  // namespace

void Orders::announce(Kind kind, int sample, Depth depth, std::span<const Request> requests) {
  if (ranks_.alone() || ranks_.rank() != 0) return;
  message_ = {static_cast<double>(kind), static_cast<double>(sample), static_cast<double>(depth)};
  for (const Request& request : requests) message_.insert(message_.end(), request.theta.begin(), request.theta.end());
  ranks_.broadcast(message_);
}

Engine Orders::open(int sample, std::vector<const Design*> subsamples) {
  announce(Kind::open, sample);
  std::optional<Engine> engine;
  ranks_.together([&] { engine.emplace(device_, std::move(subsamples), ranks_); });
  return std::move(*engine);
}

void Orders::pass(Engine& engine, int sample, Depth depth, std::span<const Request> requests,
                  std::span<Totals> totals) {
  announce(Kind::pass, sample, depth, requests);
  engine.pass(depth, requests, totals);
}

bool Orders::follow_lengthscales(Engine& whole, int design, std::span<const double> theta) {
  const Request request{design, theta};
  announce(Kind::follow_lengthscales, 0, {}, {&request, 1});
  return whole.follow_lengthscales(design, theta);
}

void Orders::dismiss() { announce(Kind::dismiss); }

void Orders::obey(Engine& whole, const Samples& samples) {
  const std::size_t parameters = samples[0].layout().parameters();
  std::optional<Engine> part;
  std::vector<Request> requests;
  std::vector<Totals> totals;
  while (true) {
    ranks_.broadcast(message_);
    const int sample = static_cast<int>(message_[1]);
    requests.clear();
    for (std::size_t first = kFirstTheta; first < message_.size(); first += parameters) {
      requests.push_back({0, std::span(message_).subspan(first, parameters)});
    }
    switch (static_cast<Kind>(message_[0])) {
      case Kind::open:
        part.reset();
        part = open(sample, {&samples[sample]});
        break;
      case Kind::pass:
        totals.resize(requests.size());
        (sample == 0 ? whole : *part).pass(static_cast<Depth>(message_[2]), requests, totals);
        break;
      case Kind::follow_lengthscales:
        whole.follow_lengthscales(0, requests[0].theta);
        break;
      case Kind::dismiss:
        return;
    }
  }
}

}  // namespace tailgp
