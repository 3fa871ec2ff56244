#pragma once

#include <string>
#include <string_view>

namespace tailgp {

/// A byte that is not UTF-8 becomes U+FFFD, as in JSON output.
std::string as_utf8(std::string_view text);

}  // namespace tailgp
