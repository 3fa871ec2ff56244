#include "report/html.hpp"

#include <fmt/core.h>

#include "report/markup.hpp"

namespace tailgp::reporting {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { max-width: 900px; margin: 2rem auto 4rem; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif;
       color: #27303a; background: white; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.6rem; line-height: 1.25 }
h2 { margin: 2rem 0 .6rem; padding-top: .8rem; border-top: 1px solid #dde2e6; font-size: 1.15rem }
h1 + section h2 { margin-top: .3rem; padding: 0; border: 0; color: #59636e; font-weight: 400 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1.2rem; margin: 0 }
dt, figcaption, thead { color: #59636e }
dd { margin: 0; white-space: pre-wrap }
section { break-inside: avoid; overflow-x: auto }
figure { margin: 0 }
figure > svg { display: block; width: 100%; height: auto }
figcaption { margin-top: .4rem; font-size: 14px }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .8rem; text-align: right; white-space: nowrap; font-weight: 400 }
th:first-child, td:first-child { min-width: 12rem; padding-left: .4rem; text-align: left; white-space: normal }
tbody tr:nth-child(odd) { background: #f4f6f8 }
ul { padding-left: 1.2rem }
</style>
)";

std::string element(std::string_view tag, std::string_view markup) {
  return fmt::format("<{0}>{1}</{0}>", tag, markup);
}

std::string row_of(const Section::Row& row, std::size_t columns, std::string_view tag) {
  std::string html;
  for (std::size_t i = 0; i < columns; ++i) html += element(tag, i < row.size() ? escaped(row[i]) : "");
  return element("tr", html) + '\n';
}

std::string table_of(const std::vector<Section::Row>& rows) {
  std::string body;
  for (std::size_t i = 1; i < rows.size(); ++i) body += row_of(rows[i], rows[0].size(), "td");
  return element("table", element("thead", row_of(rows[0], rows[0].size(), "th")) + element("tbody", body));
}

std::string markup_of(const Section& section) {
  std::string html = element("h2", escaped(section.heading)) + '\n', facts, points;
  for (const auto& [label, fact] : section.facts)
    facts += element("dt", escaped(label)) + element("dd", escaped(fact)) + '\n';
  for (const std::string& point : section.points) points += element("li", escaped(point)) + '\n';
  if (!facts.empty()) html += element("dl", facts);
  if (!section.table.empty()) html += table_of(section.table);
  if (!points.empty()) html += element("ul", points);
  return element("section", html) + '\n';
}

std::string markup_of(const Figure& figure) {
  return element("section", element("h2", escaped(figure.title)) + '\n' +
                                element("figure", figure.svg + element("figcaption", escaped(figure.caption)))) +
         '\n';
}

}  // namespace

std::string html_of(std::string_view title, const std::vector<Section>& sections, const std::vector<Figure>& figures) {
  std::string html =
      fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", kHead, escaped(title)) + markup_of(sections[0]);
  for (const Figure& figure : figures) html += markup_of(figure);
  for (std::size_t i = 1; i < sections.size(); ++i) html += markup_of(sections[i]);
  return html + "</html>\n";
}

}  // namespace tailgp::reporting
