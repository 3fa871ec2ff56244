// The parametric bootstrap: a Gaussian prediction at each draw of the parameters, and then their mixture.
#include <algorithm>
#include <cmath>

#include "family/distributions.hpp"
#include "family/family.hpp"
#include "predict/forecaster.hpp"
#include "predict/mixture.hpp"
#include "predict/outlet.hpp"

namespace tailgp {

void Forecaster::bootstrap(const Chunk& chunk, Forecast out, Remarks& remarks) {
  const std::int64_t draws = options_.draws;
  std::vector<Pairing> pairings = chunk.pairings;
  std::vector<int> present;
  for (const Pairing& pairing : pairings) {
    if (present.empty() || present.back() != pairing.design) present.push_back(pairing.design);
  }
  std::vector<Theta> thetas(members_.size());
  for (Pairing& pairing : pairings) pairing.theta = &thetas[pairing.design];

  // A member's normals must not depend on the others' count of parameters.
  std::map<int, Matrix> normals;
  for (const int member : present) {
    const int count = members_[member].layout().parameters();
    if (!normals.contains(count)) normals.emplace(count, balanced_normals(options_.draws, count, options_.seed));
  }

  std::vector<Theta> shapes(members_.size());  // of each member, draw after draw
  Array<double> distances(draws * pairings.size());
  Array<double> moments(2 * draws * chunk.places);  // for each draw, all means and then all sds
  for (std::int64_t draw = 0; draw < draws; ++draw) {
    device_->threads().for_ranges(std::ssize(present), 64, [&](std::int64_t begin, std::int64_t end, int) {
      for (const int member : std::span(present).subspan(begin, end - begin)) {
        const Layout& layout = members_[member].layout();
        const std::span all = normals.at(layout.parameters()).values();
        thetas[member] = doubts_[member]->law->draw(all.subspan(draw * layout.parameters(), layout.parameters()));
        shapes[member].insert(shapes[member].end(), thetas[member].end() - layout.shapes, thetas[member].end());
      }
    });
    const Outlet own(device_.get(), options_.context, &moments[2 * draw * chunk.places], 2 * chunk.places, false);
    conditioning_.condition(pairings, {}, [&](const Wave& wave) {
      device_->copy(&distances[draw * pairings.size() + wave.first], wave.kriging.distances,
                    wave.count * sizeof(double));
      scales_.assign(wave.count, {});
      finish(chunk, wave, {own.data(), own.data() + chunk.places});
    });
    own.deliver();
  }
  for (std::size_t k = 0; k < pairings.size(); ++k) {
    std::int64_t failed = 0;
    while (failed < draws && std::isnan(distances[failed * pairings.size() + k])) ++failed;
    if (failed == draws) remarks.count_failure(chunk.parts, pairings[k]);
  }
  mix(chunk, shapes, distances, moments, out);
}

void Forecaster::mix(const Chunk& chunk, std::span<const Theta> shapes, std::span<const double> distances,
                     std::span<const double> moments, Forecast out) const {
  std::vector<std::int64_t> starts{0};
  for (const Pairing& pairing : chunk.pairings) starts.push_back(starts.back() + pairing.targets.size());
  const double tail = (1 - options_.level) / 2;
  const double normal = -normal_quantile(tail);
  const auto laws_of = [&](const Pairing& pairing) {
    const std::size_t count = members_[pairing.design].layout().shapes;
    const std::int64_t size =
        pairing.subject < 0 ? 0 : observations_.parts[pairing.design].design.size(pairing.subject);
    std::vector<PredictiveLaw> laws;
    for (std::size_t draw = 0; std::ssize(laws) < options_.draws; ++draw) {
      const std::span drawn = std::span(shapes[pairing.design]).subspan(draw * count, count);
      laws.emplace_back(family_constants(specification().model.family, drawn, size));
    }
    return laws;
  };
  device_->threads().for_ranges(starts.back(), 16, [&](std::int64_t target, std::int64_t end, int) {
    Mixture mixture;
    for (auto k = std::upper_bound(starts.begin(), starts.end(), target) - starts.begin() - 1; target < end; ++k) {
      const Pairing& pairing = chunk.pairings[k];
      const Encoded& part = chunk.parts[pairing.design];
      const std::vector<PredictiveLaw> laws = laws_of(pairing);
      for (; target < std::min(end, starts[k + 1]); ++target) {
        const std::int64_t place = chunk.place_of(part, part.design.starts[pairing.targets.index] + target - starts[k]);
        mixture.clear();
        for (std::size_t draw = 0; draw < laws.size(); ++draw) {
          mixture.add(laws[draw], distances[draw * chunk.pairings.size() + k], moments[2 * draw * chunk.places + place],
                      moments[(2 * draw + 1) * chunk.places + place]);
        }
        out.estimate[place] = mixture.mean();
        if (out.sd != nullptr) out.sd[place] = mixture.sd();
        if (out.lower == nullptr) continue;
        out.lower[place] = mixture.quantile(tail, normal, -1);
        out.upper[place] = mixture.quantile(tail, normal, 1);
      }
    }
  });
}

}  // namespace tailgp
