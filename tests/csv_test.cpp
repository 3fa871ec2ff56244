#include "tailgp/csv.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>
#include <sstream>

#include "support/refusal.hpp"

namespace tailgp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

Numbers read_y(std::string_view text, const CsvOptions& options = {}) {
  const Table table = parse_csv(text, "a.csv", options);
  return {table["y"].numbers().begin(), table["y"].numbers().end()};
}

std::string written(const Table& table, const Context& context = {}) {
  std::ostringstream out;
  write_csv(table, out, context);
  return out.str();
}

TEST(ReadCsv, ReadsOneTableHoweverItWasSaved) {
  for (const char* text : {
           "id,y\na,1.5\nb,-1234.25\n",
           "id,y\r\na,1.5\r\nb,-1234.25",
           "id,y\ra,1.5\rb,-1234.25\r",
           "\ufeff\"id\",\"y\"\n\"a\",\"1.5\"\n\"b\",\"-1,234.25\"\n",
           "id;y\na;1,5\nb;-1.234,25\n",
           "id;y\na;1,5\nb;\u22121\u00a0234,25\n",
           "id\ty\na\t1,5\nb\t-1234,25\n",
           "id|y\na|+15e-1\nb|-1234.25\n",
           "id,y\na,\"1,5\"\nb,\"-1234,25\"\n",
           " ID , Y \n a , 1.5 \n \"b\" , -1234.25\n",
           "sep=;\nid;y\na;1.5\nb;-1234.25\n",
           "Trial 7,\n,\nid,y\na,1.5\n,\n  \nb,-1234.25\n,\n\n",
           "\"Big\" trial, wave two\n\nid,y\na,1.5\nb,-1234.25\n",
           "Trial, wave two\n\nid,y\na,1.5\nb,-1234.25\n",
           "Exported:,2024-01-31\nVersion:,2\nid,y,z\na,1.5,0\nb,-1234.25,0\n",
           "# made by a script, today\n# id,y\na,1.5\nb,-1234.25\n",
           "\"\",\"id\",\"y\"\n\"1\",\"a\",1.5\n\"2\",\"b\",-1234.25\n",
           "\"id\"\t\"y\"\n\"1\"\t\"a\"\t1.5\n\"2\"\t\"b\"\t-1234.25\n",
           "id,y\na,1.5,\nb,-1234.25,\n",
           "id,y,note\na,1.5\nb,-1234.25,\"two\nlines; and \"\"quotes\"\"\"\n",
           "id,y,note\na,1.5,\"\np;q\n1;2\n3;4\n5;6\n\"\nb,-1234.25,\n",
           "id,y,junk\na,1.5,inf\nb,-1234.25,5\" nail\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_THAT(read_y(text), ElementsAre(1.5, -1234.25));
    EXPECT_THAT(parse_csv(text)["id"].labels().names, ElementsAre("a", "b"));
  }
}

TEST(ReadCsv, ReadsASingleColumnWithDecimalCommas) { EXPECT_THAT(read_y("y\n1,5\n2,5\n"), ElementsAre(1.5, 2.5)); }

TEST(ReadCsv, ReadsGapsAsMissing) {
  EXPECT_THAT(read_y("x,y\n\na,NA\nb,2\n"), ElementsAre(IsNan(), 2));
  EXPECT_THAT(read_y("x,y\n1,\n1,NA\n1,NaN\n1,#N/A\n1,.\n1,2\n"),
              ElementsAre(IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), 2));
}

TEST(ReadCsv, KeepsSubjectNamesAsText) {
  EXPECT_THAT(parse_csv("id,y\n007,1\n7,1\n1234567890123456789,1\n1234567890123456788,1\n")["id"].labels().names,
              ElementsAre("007", "7", "1234567890123456789", "1234567890123456788"));
}

TEST(ReadCsv, NamesThePlaceAndCauseOfWhatItCannotRead) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Title\n\nx,y\n\"a\nb\",1\n\nc,<0.1\nd,2\n",
       "a.csv, line 7: column \"y\" holds \"<0.1\", which is not a number"},
      {"x,y\n1,2\n1,Inf\n", "line 3: column \"y\" holds \"Inf\", which is not a finite number"},
      {"x,y\n1,1e999\n", "not a finite number"},
      {"x,y\n1,987\n1,\"1,234\"\n", "line 3: column \"y\" holds \"1,234\", whose mark could be decimal"},
      {"x;y\n1;1.234\n1;987\n", "--decimal"},
      {"x\ty\n1\t1.234\n1\t2.345\n1\t3,5\n", "--decimal"},
      {"x,y\n1,2,5\n2,3,5\n", "line 2: the row has more cells"},
      {"x;y\n0,5;1.234\n1;987\n", "--decimal"},
      {"x;y\n1;1,5\n1;2,5\n1;3.5\n",
       "line 4: column \"y\" holds \"3.5\", but the column is read with the other decimal mark"},
      {"x,y\n1,01/02/2024\n1,03/02/2024\n",
       "line 2: column \"y\" holds \"01/02/2024\", whose day and month could be swapped"},
      {"x,y\n1,31/01/2024\n1,30/01/2024\n1,01/31/2024\n", "line 4"},
      {"x,y\n1,2023-02-28\n1,2023-02-29\n", "line 3: column \"y\" holds \"2023-02-29\", which is not a date"},
      {"x,y\n1,1/31/24\n", "YYYY-MM-DD"},
      {"x,y\n1,2\n1,2,5\n3,4\n", "a.csv, line 3: the row has more cells than the 2 of the header"},
      {"x,y\n1,2\n\"open,2\n3,4\n", "a.csv, line 3: a quoted cell"},
      {"x,y\na,1\nb,2\nTotal,3\n", "a.csv, line 4: the last row, \"Total\""},
      {std::string("x\0,\0y\0", 6), "not UTF-8 text"},
      {" \n\n", "a.csv is empty"},
      {"", "a.csv is empty"},
      {"y" + std::string(100'000, ','), "more than 100000 columns"},
      {"y" + std::string(50'000, ',') + std::string(50'000, '\n'), "far fewer cells"},
  };
  for (const auto& test : cases) EXPECT_THAT(refusal([&] { read_y(test.first); }), HasSubstr(test.second));
  EXPECT_THAT(refusal([] { read_csv("no such.csv"); }), HasSubstr("Cannot read no such.csv"));
}

TEST(ReadCsv, SettlesAmbiguousCellsByTheirColumnTheFileOrAnOption) {
  EXPECT_THAT(read_y("x,y\n1,1.234\n"), ElementsAre(1.234));
  EXPECT_THAT(read_y("x;y\n1;1.234\n1;2.000,5\n"), ElementsAre(1234, 2000.5));
  EXPECT_THAT(read_y("x;y\n0,5;1,234\n"), ElementsAre(1.234));
  EXPECT_THAT(read_y("x;y\n1;1.234\n", {.decimal = DecimalMark::comma}), ElementsAre(1234));
  EXPECT_THAT(read_y("x;y\n1;1.234\n", {.decimal = DecimalMark::point}), ElementsAre(1.234));
  EXPECT_THAT(read_y("x,y\n1,01/02/2024\n1,01/31/2024\n"), ElementsAre(19724, 19753));
  EXPECT_THAT(read_y("x,y\n1,01/02/2024\n", {.dates = DateOrder::day_first}), ElementsAre(19754));
}

TEST(ReadCsv, ReadsDatesAndTimesAsDays) {
  constexpr double day = 19753;  // as.numeric(as.Date("2024-01-31")) in R
  const std::vector<std::pair<const char*, double>> cases{{"2024-01-31", day},
                                                          {"2024/1/31", day},
                                                          {"31.01.2024", day},
                                                          {"1/31/2024", day},
                                                          {"31 Jan 2024", day},
                                                          {"January 31, 2024", day},
                                                          {"31JAN2024", day},
                                                          {"2024-02", day + 1},
                                                          {"2024-01-31T06:00:00Z", day + 0.25},
                                                          {"2024-01-31 18:00", day + 0.75},
                                                          {"2024-01-31T12:00:00+06:00", day + 0.25},
                                                          {"2024-01-31T00:00:00-0600", day + 0.25},
                                                          {"1/31/2024 6:00 PM", day + 0.75},
                                                          {"1970-01-01T00:00:00.5", 0.5 / 86400},
                                                          {"1900-03-01", -25508},
                                                          {"12:00:00", 0.5}};
  for (const auto& [text, days] : cases) {
    const Table table = parse_csv(fmt::format("x,y\n1,\"{}\"\n", text));
    EXPECT_EQ(table["y"].kind(), ColumnKind::dates) << text;
    EXPECT_DOUBLE_EQ(table["y"].numbers()[0], days) << text;
  }
}

TEST(ReadCsv, NeverTakesMeasurementsForAFactor) {
  Texts percentages, censored(100, "<0.1");
  for (int i = 0; i < 20; ++i) percentages.push_back(fmt::format("{}%", i));
  censored.insert(censored.end(), {"0.2", "0.3"});
  EXPECT_EQ(Column("x", percentages).kind(), ColumnKind::numbers);
  EXPECT_EQ(Column("x", censored).kind(), ColumnKind::numbers);
  EXPECT_EQ(Column("x", Texts{"5mg", "10mg", "placebo"}).kind(), ColumnKind::text);
}

TEST(ReadCsv, RoundsAsTheCLibraryDoes) {
  std::mt19937_64 random(1);
  Texts cells;
  for (int i = 0; i < 20'000; ++i) {
    cells.push_back(std::to_string(random() >> random() % 64));
    cells.back().insert(random() % cells.back().size(), ".");
  }
  const Column column("x", cells);
  const auto numbers = column.numbers();
  for (std::size_t i = 0; i < cells.size(); ++i) ASSERT_EQ(numbers[i], std::stod(cells[i])) << cells[i];
}

TEST(ReadCsv, FollowsQuotedLinesAcrossTheBlocksOfALargeFile) {
  std::string note, text = "y,note\n";
  for (int i = 0; i < 250; ++i) note += "0,0\n";
  Numbers expected;
  for (int row = 0; row < 3000; ++row) {
    text += fmt::format("{},\"{}\"\n\n", row, note);
    expected.push_back(row);
  }
  EXPECT_EQ(read_y(text), expected);
  EXPECT_EQ(parse_csv(text, "a.csv").place(2999), fmt::format("a.csv, line {}", 2 + 2999 * 252));
}

TEST(WriteCsv, WritesNumbersThatReadBackToTheBitAtAnyThreadCount) {
  std::mt19937_64 random(2);
  Numbers values{5e-324, 1.7976931348623157e308, 1e18, -123456789012345678.0};
  while (values.size() < 140'000) {
    if (const auto value = std::bit_cast<double>(random()); std::isfinite(value)) values.push_back(value);
  }
  const Table table({Column("y", values)});
  const std::string text = written(table, Context({.threads = 1}));
  EXPECT_TRUE(text == written(table, Context({.threads = 3})));
  EXPECT_TRUE(read_y(text) == values);
}

TEST(WriteCsv, RepeatsInputCellsAsTheyWere) {
  const std::string text = "id,y,note\n007,1.50,\"a, \"\"b\"\"\"\n7,NA,\n-3,-1e-3,\" two\nlines\"\n";
  EXPECT_EQ(written(parse_csv(text)), text);
}

TEST(WriteCsv, KeepsTextFromBecomingAFormulaAndReadsItBack) {
  const Texts names{"=1+1", "-2+3", "@a", "+x", " =1", "'=1", "'a", "a;=1", "-2.5"};
  const std::string text = written(Table({Column("=id", names)}));
  EXPECT_EQ(text, "'=id\n'=1+1\n'-2+3\n'@a\n'+x\n\"' =1\"\n''=1\n'a\n\"a;=1\"\n-2.5\n");
  EXPECT_EQ(parse_csv(text)["=id"].labels().names, names);
}

TEST(WriteCsv, KeepsARowOfMissingValues) {
  EXPECT_THAT(read_y(written(Table({Column("y", Numbers{1, NAN, 3})}))), ElementsAre(1, IsNan(), 3));
}

}  // namespace
}  // namespace tailgp
