#include "design/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "design/allocation.hpp"
#include "design/parallel_sort.hpp"

namespace tailgp {
namespace {

constexpr std::int64_t kKeysInRange = 1 << 14;

/// Numbers the subjects that some rows can belong to.
class SubjectIndex {
 public:
  SubjectIndex(const Specification& specification, const Source& source, Rows rows)
      : labels_(source.subjects),
        rows_(rows),
        each_row_(labels_ == nullptr && source.reading == Reading::points && !specification.model.subject.empty()) {
    if (labels_ != nullptr) codes_.emplace(labels_->codes, labels_->names.size(), rows);
  }

  std::int64_t size() const { return codes_ ? codes_->size() : each_row_ ? rows_.size() : 1; }
  /// The subject of rows[i].
  std::int64_t of(std::int64_t i) const { return codes_ ? codes_->index(labels_->codes[rows_[i]]) : each_row_ ? i : 0; }
  std::string_view name(std::int64_t subject) const {
    return codes_ ? labels_->names[codes_->code(subject)] : std::string_view();
  }

 private:
  const Labels* labels_;
  Rows rows_;
  bool each_row_;
  std::optional<CodeIndex> codes_;
};

/// A subject, with enough of its name that sorting seldom has to fetch the rest.
struct Key {
  std::int64_t size;
  std::uint64_t length_and_letters;
  std::int32_t appearance, subject;
};

/// Shorter names come first, which puts whole numbers in their order. Letters that all names share are skipped.
void abbreviate_names(std::span<Key> keys, const SubjectIndex& index) {
  std::string_view shared = index.name(keys[0].subject);
  for (std::size_t m = 1; m < keys.size() && !shared.empty(); ++m) {
    const std::string_view name = index.name(keys[m].subject);
    shared = {shared.begin(), std::mismatch(shared.begin(), shared.end(), name.begin(), name.end()).first};
  }
  for (Key& key : keys) {
    const std::string_view name = index.name(key.subject).substr(shared.size());
    key.length_and_letters = std::min<std::size_t>(name.size(), 255);
    for (std::size_t i = 0; i < 7; ++i) {
      key.length_and_letters =
          key.length_and_letters << 8 | (i < name.size() ? static_cast<unsigned char>(name[i]) : 0);
    }
  }
}

void sort_subjects(std::span<Key> keys, const SubjectIndex& index, ThreadPool& threads) {
  if (keys.size() < 2) return;
  abbreviate_names(keys, index);
  const auto less = [&](const Key& a, const Key& b) {
    if (a.size != b.size) return a.size < b.size;
    if (a.length_and_letters != b.length_and_letters) return a.length_and_letters < b.length_and_letters;
    return std::tuple(index.name(a.subject), a.appearance) < std::tuple(index.name(b.subject), b.appearance);
  };
  parallel_sort(keys, less, threads);
}

/// One thread's share of a stable counting sort: a run of the rows.
struct Run {
  std::int64_t begin = 0, end = 0;
  std::vector<std::int64_t> counters{};  ///< for each subject: first its cells in this run, and then where they go
  std::vector<std::int32_t> subjects{};  ///< in order of appearance
  std::int64_t rows_used = 0;
};

/// Each run needs a counter for every subject, so there are no more runs than the rows pay for.
std::vector<Run> runs_of(Rows rows, const SubjectIndex& index, const ThreadPool& threads) {
  std::vector<Run> runs(std::clamp<std::int64_t>(rows.size() / (2 * index.size() + kKeysInRange), 1, threads.size()));
  for (std::int64_t r = 0; r < std::ssize(runs); ++r) {
    runs[r] = {rows.size() * r / std::ssize(runs), rows.size() * (r + 1) / std::ssize(runs)};
  }
  return runs;
}

void count_cells(const Source& source, Rows rows, const SubjectIndex& index, Run& run) {
  run.counters.resize(index.size());
  std::int64_t used = 0;
  for (std::int64_t i = run.begin; i < run.end; ++i) {
    const int cells = source.cells(rows[i]);
    if (cells == 0) continue;
    const std::int32_t subject = index.of(i);
    if (run.counters[subject] == 0) run.subjects.push_back(subject);
    run.counters[subject] += cells;
    ++used;
  }
  run.rows_used = used;
}

std::vector<Key> keys_of(std::span<const Run> runs) {
  std::vector<Key> keys;
  keys.reserve(runs[0].counters.size());
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    for (const std::int32_t subject : run->subjects) {
      if (std::any_of(runs.begin(), run, [&](const Run& earlier) { return earlier.counters[subject] != 0; })) continue;
      std::int64_t size = 0;
      for (auto later = run; later != runs.end(); ++later) size += later->counters[subject];
      keys.push_back({size, 0, static_cast<std::int32_t>(keys.size()), subject});
    }
  }
  return keys;
}

void place_cells(const Source& source, Rows rows, const SubjectIndex& index, int outputs, Run& run, Origin& origin) {
  // On shuffled rows each store misses the cache, and stores wait for one another where prefetches do not.
  constexpr std::int64_t kAhead = 32;
  for (std::int64_t i = run.begin; i < run.end; ++i) {
    if (i + kAhead < run.end && source.cells(rows[i + kAhead]) != 0) {
      __builtin_prefetch(origin.rows.data() + run.counters[index.of(i + kAhead)], 1);
    }
    const std::int64_t row = rows[i];
    if (source.cells(row) == 0) continue;
    std::int64_t& cursor = run.counters[index.of(i)];
    if (outputs == 1) {
      origin.rows[cursor++] = row;
      continue;
    }
    for (int output = 0; output < outputs; ++output) {
      if (!source.responses.empty() && std::isnan(source.responses[output][row])) continue;
      origin.outputs[cursor] = output;
      origin.rows[cursor++] = row;
    }
  }
}

}  // namespace

RowsByCode::RowsByCode(const Labels& labels)
    : starts_(labels.names.size() + 3), rows_(checked_array<std::int64_t>(labels.codes.size())) {
  // Each code's cursor stands one place to the right of its start, and ends as the next code's start.
  for (const std::int32_t code : labels.codes) ++starts_[code + 3];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::int64_t row = 0; row < std::ssize(rows_); ++row) rows_[starts_[labels.codes[row] + 2]++] = row;
}

Encoded group_subjects(const Specification& specification, const Source& source, Rows rows, ThreadPool& threads) {
  Encoded result;
  Origin& origin = result.origin;
  const SubjectIndex index(specification, source, rows);
  std::vector<Run> runs = runs_of(rows, index, threads);
  threads.for_ranges(runs.size(), 1,
                     [&](std::int64_t r, std::int64_t, int) { count_cells(source, rows, index, runs[r]); });
  for (const Run& run : runs) origin.rows_used += run.rows_used;
  origin.rows_left_out = rows.size() - origin.rows_used;
  std::vector<Key> keys = keys_of(runs);
  sort_subjects(keys, index, threads);

  std::vector<std::int64_t>& starts = result.design.starts;
  starts.reserve(keys.size() + 1);
  for (const Key& key : keys) starts.push_back(starts.back() + key.size);
  origin.subjects.resize(keys.size());
  origin.appearance.resize(keys.size());
  threads.for_ranges(keys.size(), kKeysInRange, [&](std::int64_t begin, std::int64_t end, int) {
    for (std::int64_t m = begin; m < end; ++m) {
      std::int64_t cursor = starts[m];
      for (Run& run : runs) cursor += std::exchange(run.counters[keys[m].subject], cursor);
      origin.subjects[m] = index.name(keys[m].subject);
      origin.appearance[m] = keys[m].appearance;
    }
  });

  const int outputs = specification.outputs.size();
  origin.rows = checked_array<std::int64_t>(starts.back());
  if (outputs > 1) origin.outputs.resize(starts.back());
  threads.for_ranges(runs.size(), 1, [&](std::int64_t r, std::int64_t, int) {
    place_cells(source, rows, index, outputs, runs[r], origin);
  });
  return result;
}

}  // namespace tailgp
