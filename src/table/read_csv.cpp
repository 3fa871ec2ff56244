#include <cstdio>

#include "backend/resources.hpp"
#include "store/file.hpp"
#include "table/csv_index.hpp"
#include "table/interpret.hpp"
#include "tailgp/csv.hpp"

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

}  // namespace

Table read_csv(const std::filesystem::path& path, const CsvOptions& options, const Context& context) {
  if (path == "-") return make_table(read_stream(stdin, "standard input"), "standard input", options, context);
  return make_table(read_file(path), path.string(), options, context);
}

Table parse_csv(std::string_view text, std::string source, const CsvOptions& options, const Context& context) {
  return make_table({text.begin(), text.end()}, std::move(source), options, context);
}

}  // namespace tailgp
