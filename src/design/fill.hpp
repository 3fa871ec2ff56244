#pragma once

#include "design/source.hpp"

namespace tailgp {

class ThreadPool;

/// Writes the values of grouped cells into their design, with the user's X and Z. The triangles are not read.
void fill_values(const Encoding& encoding, const Source& source, Rows rows, Encoded& encoded, ThreadPool& threads);

}  // namespace tailgp
