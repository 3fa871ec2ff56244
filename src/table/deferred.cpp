#include "table/deferred.hpp"

#include <fmt/core.h>

#include "table/spelling.hpp"
#include "tailgp/error.hpp"

namespace tailgp::detail {
namespace {

class Deferred final : public Cells {
 public:
  Deferred(std::int64_t size, std::function<Column(const Context&)> fetch) : size_(size), fetch_(std::move(fetch)) {}

  std::int64_t size() const override { return size_; }
  std::string_view text(std::int64_t row, std::string& scratch) const override { return cells().text(row, scratch); }
  bool is_formatted() const override { return cells().is_formatted(); }
  bool is_missing(std::string_view text) const override { return cells().is_missing(text); }
  bool exact_keys(std::int64_t first, std::span<std::uint64_t> keys) const override {
    return cells().exact_keys(first, keys);
  }
  void fetch(const Context& context) const override {
    column_.get([&] { return fetched(context); }).cells()->fetch(context);
  }

 private:
  Reading read(const Context& context) const override {
    fetch(context);
    const Reading& reading = cells().reading(context);
    return {.kind = reading.kind, .viewed = reading.values()};
  }

  const Cells& cells() const {
    return *column_.get([&] { return fetched(Context()); }).cells();
  }

  Column fetched(const Context& context) const {
    Column column = fetch_(context);
    if (column.cells()->size() == size_) return column;
    throw InputError(fmt::format("Column {} went from {} rows to {} while it was in use. Leave it unchanged meanwhile.",
                                 excerpt(column.name()), size_, column.size()));
  }

  std::int64_t size_;
  std::function<Column(const Context&)> fetch_;
  Lazy<Column> column_;
};

}  // namespace

std::shared_ptr<const Cells> deferred_cells(std::int64_t size, std::function<Column(const Context&)> fetch) {
  return std::make_shared<Deferred>(size, std::move(fetch));
}

}  // namespace tailgp::detail
