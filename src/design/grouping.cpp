#include "design/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>

#include "design/allocation.hpp"
#include "design/parallel_sort.hpp"

namespace tailgp {
namespace {

constexpr std::int64_t kGrain = 1 << 14;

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

/// Writes each row's cells at its subject's cursor.
void place_cells(const Source& source, Rows rows, const SubjectIndex& index, int outputs,
                 std::span<std::int64_t> cursors, Origin& origin) {
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    const std::int64_t row = rows[i];
    if (source.cells(row) == 0) continue;
    std::int64_t& cursor = cursors[index.of(i)];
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
    : starts_(labels.names.size() + 3), rows_(large_array<std::int64_t>(labels.codes.size())) {
  // Each code's cursor stands one place to the right of its start, and ends as the next code's start.
  for (const std::int32_t code : labels.codes) ++starts_[code + 3];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::int64_t row = 0; row < std::ssize(rows_); ++row) rows_[starts_[labels.codes[row] + 2]++] = row;
}

Encoded group_subjects(const Specification& specification, const Source& source, Rows rows, ThreadPool& threads) {
  Encoded result;
  Origin& origin = result.origin;
  const SubjectIndex index(specification, source, rows);
  std::vector<std::int64_t> counts(index.size());
  std::vector<Key> keys;
  keys.reserve(std::min(index.size(), rows.size()));
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    const int cells = source.cells(rows[i]);
    if (cells == 0) continue;
    const std::int32_t subject = index.of(i);
    if (counts[subject] == 0) keys.push_back({0, 0, static_cast<std::int32_t>(keys.size()), subject});
    counts[subject] += cells;
    ++origin.rows_used;
  }
  origin.rows_left_out = rows.size() - origin.rows_used;
  for (Key& key : keys) key.size = counts[key.subject];
  sort_subjects(keys, index, threads);

  std::vector<std::int64_t>& starts = result.design.starts;
  starts.reserve(keys.size() + 1);
  for (const Key& key : keys) starts.push_back(starts.back() + key.size);
  std::vector<std::int64_t> cursors = std::move(counts);
  origin.subjects.resize(keys.size());
  origin.appearance.resize(keys.size());
  threads.for_ranges(keys.size(), kGrain, [&](std::int64_t begin, std::int64_t end, int) {
    for (std::int64_t m = begin; m < end; ++m) {
      cursors[keys[m].subject] = starts[m];
      origin.subjects[m] = index.name(keys[m].subject);
      origin.appearance[m] = keys[m].appearance;
    }
  });

  const int outputs = specification.outputs.size();
  origin.rows = large_array<std::int64_t>(starts.back());
  if (outputs > 1) origin.outputs.resize(starts.back());
  place_cells(source, rows, index, outputs, cursors, origin);
  return result;
}

}  // namespace tailgp
