// Draws what lies within a panel's axes.
#pragma once

#include <string>

#include "report/plot.hpp"

namespace tailgp::plot {

constexpr double kBandOpacity = 0.2;

/// Images have so many colours.
constexpr int kShades = 40;
std::string shade(int index);

/// The attributes of a line in this style.
std::string stroke_of(const Style& style);

/// With the origin at the top left of the panel.
std::string draw_marks(const Panel& panel, double width, double height);

}  // namespace tailgp::plot
