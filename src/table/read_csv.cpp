#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "backend/resources.hpp"
#include "numerics/large_array.hpp"
#include "table/csv_index.hpp"
#include "table/interpret.hpp"
#include "tailgp/csv.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

class CsvCells final : public detail::Cells {
 public:
  CsvCells(std::shared_ptr<const CsvIndex> index, std::int64_t column, const detail::Notation& notation)
      : index_(std::move(index)), column_(column), notation_(notation) {}

  std::int64_t size() const override { return index_->rows(); }
  std::string_view text(std::int64_t row, std::string& scratch) const override {
    return index_->cell(row, column_, scratch);
  }
  std::string place(std::int64_t row) const override { return index_->place(row); }

 private:
  detail::Reading read(const Context& context) const override { return detail::interpret(*this, notation_, context); }

  std::shared_ptr<const CsvIndex> index_;
  std::int64_t column_;
  detail::Notation notation_;
};

Table make_table(Array<char> text, std::string source, const CsvOptions& options, const Context& context) {
  const auto index = std::make_shared<const CsvIndex>(std::move(text), source, threads_of(context));
  detail::Notation notation{options, index->layout().usual_mark};
  if (options.decimal) notation.usual_mark = *options.decimal == DecimalMark::point ? '.' : ',';
  std::vector<Column> columns;
  for (const std::string& name : index->layout().names) {
    columns.emplace_back(name, std::make_shared<CsvCells>(index, std::ssize(columns), notation));
  }
  return Table(std::move(columns), std::move(source));
}

[[noreturn]] void fail_to_read(std::string_view source) {
  throw InputError(fmt::format("Cannot read {}: {}.", source, std::generic_category().message(errno)));
}

/// Copied rather than mapped, since a file that shrinks under a mapping ends the process.
Array<char> read_all(std::FILE* file, std::size_t expected_size, std::string_view source) {
  auto text = large_array<char>(expected_size + 4096);
  std::size_t size = 0;
  while ((size += std::fread(text.data() + size, 1, text.size() - size, file)) == text.size()) text.resize(2 * size);
  if (std::ferror(file) != 0) fail_to_read(source);
  text.resize(size);
  return text;
}

}  // namespace

Table read_csv(const std::filesystem::path& path, const CsvOptions& options, const Context& context) {
  if (path == "-") return make_table(read_all(stdin, 0, "standard input"), "standard input", options, context);
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) fail_to_read(path.string());
  std::error_code no_size;  // as for a pipe
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  return make_table(read_all(file.get(), no_size ? 0 : size, path.string()), path.string(), options, context);
}

Table parse_csv(std::string_view text, std::string source, const CsvOptions& options, const Context& context) {
  return make_table({text.begin(), text.end()}, std::move(source), options, context);
}

}  // namespace tailgp
