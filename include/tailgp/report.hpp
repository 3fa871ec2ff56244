// A fit in pictures:
//
//     std::ofstream("report.html") << tailgp::report(fit, table);
//
// However large the table, a figure holds a bounded number of marks.
#pragma once

#include <string>
#include <vector>

#include "tailgp/each.hpp"
#include "tailgp/table.hpp"

namespace tailgp {

struct Figure {
  /// Which figure this is: "mean", "coefficients", "map", "curves", "weights", "distances", "residuals", "kernel", or
  /// for a GroupFits "estimates". With several outputs, the map and the curves come once for each.
  std::string name{};
  std::string title{};
  std::string caption{};  ///< how to read it, as plain text
  std::string svg{};      ///< a whole document, which needs no other file
};

struct ReportOptions {
  InferenceOptions inference{};  ///< of the estimates and the bands
  Context context{};
};

/// The figures that apply to this model, in the order above. The table need not be the one that it was fitted to.
TAILGP_API std::vector<Figure> figures(const SavedModel& model, const Table& table, const ReportOptions& options = {});

/// One HTML page with the figures, the estimates and the verdict on identifiability. It has no scripts and loads
/// nothing. Unlike a model file, it shows data and subjects' names.
TAILGP_API std::string report(const SavedModel& model, const Table& table, const ReportOptions& options = {});

}  // namespace tailgp
