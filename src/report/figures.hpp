// Each adds its figures to the list, if they apply to the scene's model.
#pragma once

#include <vector>

#include "report/plot.hpp"
#include "report/scene.hpp"
#include "tailgp/error.hpp"

namespace tailgp::reporting {

using Figures = std::vector<Figure>;

void add_mean(const Scene& scene, Figures& figures);
void add_coefficients(const Scene& scene, Figures& figures);
void add_map(const Scene& scene, Figures& figures);
void add_curves(const Scene& scene, Figures& figures);
void add_weights(const Scene& scene, Figures& figures);
void add_distances(const Scene& scene, Figures& figures);
void add_residuals(const Scene& scene, Figures& figures);
void add_kernel(const Scene& scene, Figures& figures);
void add_estimates(const Scene& scene, Figures& figures);

/// The model may have no value between the rows, as with log(stop - start). That costs the report only one figure.
struct Undrawable : InputError {
  using InputError::InputError;
};

/// Throws Undrawable.
Prediction predict_between_rows(const Predictor& predictor, const Table& points, PredictionTarget target);

/// Sets the panels in rows of at most `columns`, in a shape that suits their number.
Figure figure_of(std::string name, const std::string& title, const std::string& caption,
                 const std::vector<plot::Panel>& panels, int columns);

/// A sentence on what was left out, if `count` is more than kMostPanels.
std::string only_first(std::size_t count, std::string_view things);

/// Of the finite values, without the lowest and the highest hundredth, which may leave no room for the rest.
plot::Extent central_extent(Values values);

/// At most `count` of the rows, evenly chosen in the order of a covariate, and none with the value of another.
RowList spread_along(const Covariate& covariate, RowList rows, std::size_t count);

}  // namespace tailgp::reporting
