// One subject's surface over two inputs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/figures.hpp"
#include "store/utf8.hpp"
#include "table/spelling.hpp"

namespace tailgp::reporting {
namespace {

constexpr int kCells = 80;  ///< along the longer side
constexpr std::size_t kMostSamples = 600;

/// Inputs of a similar extent are likely to be coordinates, and keep their proportions.
double aspect_of(plot::Extent across, plot::Extent up) {
  const double aspect = up.width() / across.width();
  return aspect > 0.3 && aspect < 1.7 ? aspect : 0.85;
}

/// Row by row, with the other covariates at their typical values.
Table grid_of(const Scene& scene, const RowList& rows, const Values& xs, const Values& ys) {
  const std::vector<std::string>& inputs = scene.specification.kernel.inputs;
  Values across, up;
  for (const double y : ys) {
    across.insert(across.end(), xs.begin(), xs.end());
    up.insert(up.end(), xs.size(), y);
  }
  std::vector<Column> columns;
  for (const Covariate& covariate : scene.covariates) {
    if (covariate.name == inputs[0] || covariate.name == inputs[1]) {
      columns.push_back(covariate.column(covariate.name == inputs[0] ? across : up));
    } else {
      columns.push_back(scene.table.select(RowList(up.size(), scene.typical_row(covariate, rows)))[covariate.name]);
    }
  }
  return with_columns(scene.table.select(RowList(up.size(), rows[0])), columns);
}

std::string caption_of(const Scene& scene, bool with_samples) {
  std::string caption =
      "The fitted surface given the observations, and its standard deviation, which grows away from them.";
  if (with_samples)
    caption += " A dot is an observation, in the colour of its value: one that stands out is far from the surface.";
  if (scene.subjects.size() > 1)
    caption += fmt::format(" This is the most outlying subject, {}.", excerpt(scene.subjects[0].name));
  if (scene.covariates.size() > 2) caption += " Other columns are held at typical values.";
  return as_utf8(caption);
}

}  // namespace

void add_map(const Scene& scene, Figures& figures) {
  const std::vector<std::string>& inputs = scene.specification.kernel.inputs;
  if (scene.fit == nullptr || inputs.size() != 2) return;
  const Covariate &first = scene.covariate(inputs[0]), &second = scene.covariate(inputs[1]);
  const plot::Extent across = plot::extent_of(first.at(scene.used)), up = plot::extent_of(second.at(scene.used));
  if (!first.continuous() || !second.continuous() || across.width() == 0 || up.width() == 0) return;
  const double aspect = aspect_of(across, up);
  const Values xs = plot::steps_over(across, std::lround(kCells / std::max(aspect, 1.0)));
  const Values ys = plot::steps_over(up, std::lround(kCells * std::min(aspect, 1.0)));
  const RowList rows = scene.rows_of(scene.subjects[0].name);
  const Prediction surface =
      predict_between_rows(scene.predictor(rows), grid_of(scene, rows, xs, ys), PredictionTarget::curve);

  const bool with_samples = rows.size() <= kMostSamples;
  for (std::size_t output = 0; output < scene.outputs_shown(); ++output) {
    const std::string& name = scene.specification.outputs[output];
    std::vector<plot::Panel> panels{{first.axis(), second.axis(), name},
                                    {first.axis(), second.axis(), "standard deviation"}};
    if (with_samples) panels[0].z.include(scene.observed(rows, output));
    panels[0].image(xs, ys, of_output(surface, surface.estimate, output));
    panels[1].image(xs, ys, of_output(surface, surface.sd, output));
    if (with_samples) panels[0].samples(first.at(rows), second.at(rows), scene.observed(rows, output));
    const std::string title = as_utf8("Map of " + name);
    figures.push_back({"map", title, caption_of(scene, with_samples),
                       plot::svg_of(panels, {.title = title, .columns = 2, .aspect = aspect})});
  }
}

}  // namespace tailgp::reporting
