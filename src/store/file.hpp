#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "numerics/array.hpp"

namespace tailgp {

/// All of a file or a pipe. It is copied rather than mapped, since a file that shrinks under a mapping ends the
/// process. Throws InputError with the cause.
Array<char> read_file(const std::filesystem::path& path);
Array<char> read_stream(std::FILE* file, std::string_view name, std::size_t expected_size = 0);

/// Writes beside `path` and renames, so that whatever fails, an earlier file stays whole. A link is followed and an
/// earlier file's permissions are kept. A pipe or a device is simply written to. Throws InputError with the cause.
void write_atomically(const std::filesystem::path& path, std::string_view text);

}  // namespace tailgp
