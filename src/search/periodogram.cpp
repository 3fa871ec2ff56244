#include "search/periodogram.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace tailgp {
namespace {

constexpr double kFrequenciesPerPeak = 6;
constexpr double kMostFrequencies = 1 << 16;
constexpr std::size_t kPeaks = 3;

/// The power at the frequencies k * spacing, summed over subjects.
std::vector<double> periodogram(const Design& design, const Residuals& residuals, int input, double spacing,
                                std::size_t count) {
  std::vector<double> power(count);
  std::vector<std::complex<double>> waves, turns;
  for (std::int64_t m = 0; m < design.subjects(); ++m) {
    const auto x = design.column(m, Layout::kInputColumn + input);
    const auto values = residuals.of(m);
    const auto size = static_cast<double>(x.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / size;
    waves.clear();
    turns.clear();
    for (std::size_t i = 0; i < x.size(); ++i) {
      waves.emplace_back(values[i] - mean);
      turns.push_back(std::polar(1.0, 2 * std::numbers::pi * spacing * (x[i] - x[0])));
    }
    for (double& total : power) {
      total += std::norm(std::accumulate(waves.begin(), waves.end(), std::complex<double>{})) / size;
      std::transform(waves.begin(), waves.end(), turns.begin(), waves.begin(), std::multiplies{});
    }
  }
  return power;
}

/// Each power over the mean of those within an octave. A trend drowns a cycle in the plain powers, but not in these.
std::vector<double> prominence_of(const std::vector<double>& power) {
  std::vector<double> sums(power.size() + 1), prominence(power.size());
  std::partial_sum(power.begin(), power.end(), sums.begin() + 1);
  for (std::size_t k = 0; k < power.size(); ++k) {
    const std::size_t end = std::min(power.size(), 2 * k + 1);
    const double around = sums[end] - sums[k / 2];
    prominence[k] = around > 0 ? power[k] * static_cast<double>(end - k / 2) / around : 0;
  }
  return prominence;
}

}  // namespace

std::vector<double> likely_periods(const Design& design, const Residuals& residuals, int input, double gap,
                                   double span) {
  const double spacing = 1 / (kFrequenciesPerPeak * span);
  const auto count = static_cast<std::size_t>(std::min(kMostFrequencies, 1 / (2 * gap * spacing))) + 1;
  const std::vector<double> power = periodogram(design, residuals, input, spacing, count);

  std::vector<std::size_t> strong;
  for (std::size_t k = 2; k + 1 < count; ++k) {
    if (power[k] > power[k - 1] && power[k] >= power[k + 1]) strong.push_back(k);
  }
  std::vector<std::size_t> prominent = strong;
  const std::vector<double> prominence = prominence_of(power);
  std::stable_sort(strong.begin(), strong.end(), [&](auto a, auto b) { return power[a] > power[b]; });
  std::stable_sort(prominent.begin(), prominent.end(), [&](auto a, auto b) { return prominence[a] > prominence[b]; });

  std::vector<double> periods;
  const auto add = [&](std::size_t k, double multiple) {
    // The vertex of the parabola through the peak and its neighbours.
    const double shift = (power[k + 1] - power[k - 1]) / (2 * (2 * power[k] - power[k - 1] - power[k + 1]));
    const double period = multiple / ((static_cast<double>(k) + shift) * spacing);
    if (std::find(periods.begin(), periods.end(), period) == periods.end()) periods.push_back(period);
  };
  for (std::size_t rank = 0; rank < std::min(kPeaks, strong.size()); ++rank) {
    add(prominent[rank], 1);
    add(strong[rank], 1);
    if (rank == 0) add(prominent[rank], 2);  // the peak may be a harmonic
  }
  if (periods.empty()) periods.push_back(2 * span);
  return periods;
}

}  // namespace tailgp
