#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "backend/thread_pool.hpp"
#include "numerics/array.hpp"
#include "table/csv_layout.hpp"

namespace tailgp {

/// The text of a CSV file, and where each of its cells lies.
class CsvIndex {
 public:
  /// Throws for text that has no header, or whose rows do not fit it.
  CsvIndex(Array<char> text, std::string source, ThreadPool& pool);

  const CsvLayout& layout() const { return layout_; }
  std::int64_t rows() const { return std::ssize(row_starts_); }

  /// The result may lie in `scratch`.
  std::string_view cell(std::int64_t row, std::int64_t column, std::string& scratch) const {
    const std::uint32_t* ends = &field_ends_[row * width_];
    const std::uint32_t begin = column == 0 ? 0 : ends[column - 1] + 1;
    if (begin >= ends[column]) return {};
    return layout_.syntax.content({&text_[row_starts_[row] + begin], ends[column] - begin}, scratch);
  }

  std::string place(std::int64_t row) const { return place_of(&text_[row_starts_[row]]); }

 private:
  struct Block;

  void prepare_text();
  std::vector<Block> cut_into_blocks(ThreadPool& pool) const;
  void index_rows(ThreadPool& pool);
  void index_block(Block& block);
  const char* index_record(const char* start, std::int64_t row, Block& block);
  bool is_blank(std::int64_t row) const;
  void refuse_totals() const;
  std::string place_of(const char* at) const;

  Array<char> text_;
  std::string source_;
  CsvLayout layout_;
  std::int64_t width_ = 0;
  Array<std::int64_t> row_starts_;
  Array<std::uint32_t> field_ends_;  ///< rows x width, from the row's start
};

}  // namespace tailgp
