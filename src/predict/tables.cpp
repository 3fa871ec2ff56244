#include "predict/tables.hpp"

namespace tailgp {

Table by_output(const Table& table, std::span<const std::string> outputs) {
  if (outputs.size() == 1) return table;
  std::vector<std::int64_t> rows(table.rows() * outputs.size());
  Labels labels{std::vector<std::int32_t>(rows.size()), {outputs.begin(), outputs.end()}};
  for (std::size_t place = 0; place < rows.size(); ++place) {
    rows[place] = static_cast<std::int64_t>(place / outputs.size());
    labels.codes[place] = static_cast<std::int32_t>(place % outputs.size());
  }
  Table repeated = table.select(std::move(rows));
  repeated.add(Column("output", std::move(labels)));
  return repeated;
}

}  // namespace tailgp
