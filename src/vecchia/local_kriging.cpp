#include "vecchia/local_kriging.hpp"

#include <algorithm>

#include "backend/thread_pool.hpp"

namespace tailgp {
namespace {

constexpr std::int64_t kGatheredInRange = 64;

void gather(double* block, SubjectOf from, std::span<const int> cells, int first_column, int end_column) {
  for (int column = first_column; column < end_column; ++column) {
    const std::span<const double> values = from.design->column(from.index, column);
    for (std::size_t k = 0; k < cells.size(); ++k) block[column * cells.size() + k] = values[cells[k]];
  }
}

}  // namespace

int LocalKriging::sets_in_batch(const Layout& layout) const {
  const std::size_t wanted = device_.shares_host_memory() ? device_.threads().size() << 20 : 1 << 26;
  const std::size_t bytes = std::min(wanted, device_.available_memory() / 8);
  return 1 + static_cast<int>(bytes / (sizeof(double) * (width_ + 1) * layout.columns()));
}

/// Without predictions, the residual is 1 at a set's last cell and otherwise 0, so that alpha is the wanted column.
void LocalKriging::solve(Kriging local, const KrigingCase& one, int first, int count, const Members& members) {
  const Layout& layout = local.model.layout;
  const bool predicting = local.predictions != nullptr;
  const std::int64_t target_start = std::int64_t{width_} * layout.columns();
  const std::int64_t stride = target_start + layout.columns();
  blocks_.assign(count * stride, 0);
  cells_.resize(count);
  device_.threads().for_ranges(count, kGatheredInRange, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    for (std::int64_t k = begin; k < end; ++k) {
      const int set = first + static_cast<int>(k);
      double* const block = blocks_.data() + k * stride;
      members(set, cells_[k]);
      if (predicting) {
        gather(block, one.observed, cells_[k], 0, layout.columns());
        gather(block + target_start, one.targets, {&set, 1}, 0, layout.columns());
      } else {
        gather(block, one.observed, cells_[k], Layout::kInputColumn, layout.fixed_column());
        block[cells_[k].size() - 1] = 1;
      }
    }
  });

  const double* block = device_blocks_.mirror(blocks_);
  cases_.clear();
  for (int k = 0; k < count; ++k, block += stride) {
    const KrigingItem item{
        block, block + target_start,     static_cast<int>(cells_[k].size()), predicting ? 1 : 0, one.item.set,
        k,     std::int64_t{k} * width_, one.item.first_target + first + k};
    cases_.push_back({item, {}, {}, -1});
  }
  local.distances = distances_.reserve(count);
  dense_.condition(local, cases_);
}

void LocalKriging::predict(const Kriging& kriging, const KrigingCase& one, const Members& members) {
  const Kriging local{
      .model = kriging.model, .sets = kriging.sets, .predictions = kriging.predictions, .leverage = kriging.leverage};
  const int batch = sets_in_batch(kriging.model.layout);
  for (int first = 0; first < one.item.target_count; first += batch) {
    solve(local, one, first, std::min(batch, one.item.target_count - first), members);
  }
}

void LocalKriging::each_precision_column(const Kriging& kriging, const KrigingCase& one, const Members& members,
                                         const Consumer& consume) {
  const int batch = sets_in_batch(kriging.model.layout);
  for (int first = 0; first < one.item.size; first += batch) {
    const int count = std::min(batch, one.item.size - first);
    columns_.resize(std::int64_t{count} * width_);
    double* const alpha = results_.reserve(2 * columns_.size());
    solve({.model = kriging.model, .sets = kriging.sets, .alpha = alpha, .precisions = alpha + columns_.size()}, one,
          first, count, members);
    results_.download(columns_);
    for (int k = 0; k < count; ++k) {
      consume(cells_[k], std::span(columns_).subspan(std::int64_t{k} * width_, cells_[k].size()));
    }
  }
}

}  // namespace tailgp
