// Users' text, made fit for HTML and SVG.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tailgp {

/// Valid as an element's content, whatever bytes it held.
std::string escaped(std::string_view text);

/// At most `width` characters, the last of them an ellipsis if any were cut off.
std::string shortened(std::string_view text, std::size_t width);

}  // namespace tailgp
