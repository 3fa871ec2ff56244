#pragma once

#include "jobs/pass.hpp"
#include "state_space/chain.hpp"

namespace tailgp::TAILGP_TARGET::series {

/// Consecutive items, one in each lane of R. Lanes never meet, so a series has the same bits in any company.
template <class R>
class Bundle {
 public:
  static constexpr int kWidth = kSeriesIn<R>;

  /// Lanes from `end` on repeat the last item, and write nothing.
  TAILGP_PART Bundle(const Pass& pass, std::int64_t first, std::int64_t end)
      : live_(end - first < kWidth ? static_cast<int>(end - first) : kWidth) {
    for (int lane = 0; lane < kWidth; ++lane) {
      const Item item = pass.batch.items[first + (lane < live_ ? lane : live_ - 1)];
      lanes_[lane] = {item.data, pass.batch.set_of(item), pass.record_of(item, 0), item.size};
      if (item.size > cells_) cells_ = item.size;
    }
  }

  /// Of the longest series.
  TAILGP_PART int cells() const { return cells_; }

  TAILGP_PART R sizes() const {
    return gather([&](int lane) { return lanes_[lane].size; });
  }

  /// An entry of the parameter sets.
  TAILGP_PART R parameter(int position) const {
    return gather([&](int lane) { return lanes_[lane].set[position]; });
  }

  /// A column of the blocks, with zeros after a series' end.
  TAILGP_SWEEP void read(int column, Tracks<R> track) const {
    const double* values[kWidth];
    int shortest = cells_;
    each(Fixed<kWidth>{}, [&](int lane) {
      values[lane] = lanes_[lane].block + std::int64_t{column} * lanes_[lane].size;
      if (lanes_[lane].size < shortest) shortest = lanes_[lane].size;
    });
    for (int i = 0; i < shortest; ++i) track[i] = gather([&](int lane) { return values[lane][i]; });
    for (int i = shortest; i < cells_; ++i) {
      track[i] = gather([&](int lane) { return i < lanes_[lane].size ? values[lane][i] : 0; });
    }
  }

  /// An entry of the records.
  TAILGP_PART void write(int position, R value) const {
    if constexpr (kWidth == 1) {
      lanes_[0].record[position] = value;
    } else {
      for (int lane = 0; lane < live_; ++lane) lanes_[lane].record[position] = value[lane];
    }
  }

 private:
  struct Lane {
    const double* block;
    const double* set;
    double* record;
    int size;
  };

  template <class F>
  TAILGP_PART static R gather(F f) {
    if constexpr (kWidth == 1) {
      return f(0);
    } else {
      R values{};
      each(Fixed<kWidth>{}, [&](int lane) { values[lane] = f(lane); });
      return values;
    }
  }

  Lane lanes_[kWidth];
  int live_;
  int cells_ = 0;
};

}  // namespace tailgp::TAILGP_TARGET::series
