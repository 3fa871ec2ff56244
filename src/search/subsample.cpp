#include "search/subsample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tailgp {
namespace {

constexpr double kSmallestShare = 1.0 / 16;
constexpr double kLargestShare = 1.0 / 3;
constexpr double kFewestSubjects = 12;
constexpr double kFewestCells = 2000;
/// Where the cost is cubic, a third of the cells saves enough, and fewer of them are worth thinning.
constexpr double kFewestDenseCells = 320;
constexpr int kClump = 24;

/// Some of the items 0, 1, 2, ...: one from each run of neighbours, at a place that follows no period.
std::vector<std::int64_t> spread_choice(std::int64_t count, std::int64_t runs) {
  std::vector<std::int64_t> chosen(runs);
  for (std::int64_t run = 0; run < runs; ++run) {
    const std::int64_t begin = run * count / runs;
    const std::int64_t end = (run + 1) * count / runs;
    const double place = std::fmod(0.5 + static_cast<double>(run) * std::numbers::phi, 1.0);
    chosen[run] = begin + static_cast<std::int64_t>(place * static_cast<double>(end - begin));
  }
  return chosen;
}

Design empty_like(const Design& design) {
  Design sample;
  sample.structure = design.structure;
  if (design.structure->model.reml) {
    auto unrestricted = std::make_shared<Structure>(*design.structure);
    unrestricted->model.reml = false;
    sample.structure = std::move(unrestricted);
  }
  return sample;
}

Design some_subjects(const Design& design, double share) {
  Design sample = empty_like(design);
  const std::vector<std::int64_t> chosen =
      spread_choice(design.subjects(), std::llround(static_cast<double>(design.subjects()) * share));
  for (const std::int64_t m : chosen) sample.starts.push_back(sample.cells() + design.size(m));
  sample.values.resize(sample.offset(sample.subjects()));
  auto to = sample.values.begin();
  for (const std::int64_t m : chosen) {
    to = std::copy(design.values.begin() + design.offset(m), design.values.begin() + design.offset(m + 1), to);
  }
  return sample;
}

/// Orders cells so that each run of kClump lies close together, by halving along the inputs in turn.
void gather_clumps(const Design& design, std::int64_t subject, std::span<std::int64_t> cells, int depth) {
  if (cells.size() <= kClump || design.layout().inputs == 0) return;
  const auto x = design.column(subject, Layout::kInputColumn + depth % design.layout().inputs);
  const std::size_t half = (cells.size() / kClump + 1) / 2 * kClump;
  std::nth_element(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(half), cells.end(),
                   [&](std::int64_t a, std::int64_t b) { return std::pair(x[a], a) < std::pair(x[b], b); });
  gather_clumps(design, subject, cells.first(half), depth + 1);
  gather_clumps(design, subject, cells.subspan(half), depth + 1);
}

/// At most `wanted` cells, ascending. Clumps keep both the short lags, which tell noise from signal, and the long ones.
std::vector<std::int64_t> clumped_cells(const Design& design, std::int64_t subject, std::int64_t wanted) {
  std::vector<std::int64_t> cells(design.size(subject));
  std::iota(cells.begin(), cells.end(), 0);
  if (design.size(subject) <= wanted) return cells;

  gather_clumps(design, subject, cells, 0);
  std::vector<std::int64_t> kept;
  for (const std::int64_t clump : spread_choice(design.size(subject) / kClump, wanted / kClump)) {
    const auto members = std::span(cells).subspan(clump * kClump, kClump);
    kept.insert(kept.end(), members.begin(), members.end());
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

/// Cuts subjects down to one size, so that they stay in order of size.
Design some_cells(const Design& design, double share) {
  Design sample = empty_like(design);
  const auto largest = static_cast<double>(design.size(design.subjects() - 1));
  const auto wanted = static_cast<std::int64_t>(std::ceil(largest * share / kClump) * kClump);
  for (std::int64_t m = 0; m < design.subjects(); ++m) {
    const std::vector<std::int64_t> cells = clumped_cells(design, m, wanted);
    sample.starts.push_back(sample.cells() + static_cast<std::int64_t>(cells.size()));
    for (int index = 0; index < design.layout().columns(); ++index) {
      const auto column = design.column(m, index);
      for (const std::int64_t cell : cells) sample.values.push_back(column[cell]);
    }
  }
  return sample;
}

}  // namespace

std::optional<Design> subsample_of(const Design& design, Solver solver) {
  const double of_subjects = std::max({kSmallestShare, kFewestSubjects / static_cast<double>(design.subjects()),
                                       kFewestCells / static_cast<double>(design.cells())});
  if (of_subjects <= kLargestShare) return some_subjects(design, of_subjects);

  const auto largest = static_cast<double>(design.size(design.subjects() - 1));
  const double of_cells = solver == Solver::dense ? std::max(kLargestShare, kFewestDenseCells / largest)
                                                  : std::max(kSmallestShare, kFewestCells / largest);
  if (of_cells <= kLargestShare) return some_cells(design, of_cells);
  return std::nullopt;
}

}  // namespace tailgp
