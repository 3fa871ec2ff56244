#pragma once

#include <string>
#include <vector>

#include "fit/page.hpp"
#include "tailgp/report.hpp"

namespace tailgp::reporting {

/// The figures stand between the first section and the others.
std::string html_of(std::string_view title, const std::vector<Section>& sections, const std::vector<Figure>& figures);

}  // namespace tailgp::reporting
