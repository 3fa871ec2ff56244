#include "store/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "numerics/large_array.hpp"
#include "tailgp/error.hpp"

namespace tailgp {
namespace {

namespace fs = std::filesystem;

/// Its calls throw std::system_error.
class OutputFile {
 public:
  OutputFile(const fs::path& path, int flags, fs::perms permissions)
      : descriptor_(::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, static_cast<mode_t>(permissions))) {
    check(descriptor_ >= 0);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { ::close(descriptor_); }

  void write(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = ::write(descriptor_, text.data(), text.size());
      check(written >= 0 || errno == EINTR);
      if (written > 0) text.remove_prefix(written);
    }
  }

  /// A full disk may show only here.
  void synchronise() const { check(::fsync(descriptor_) == 0); }

 private:
  static void check(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
  }

  int descriptor_;
};

void replace(const fs::path& target, fs::file_status earlier, std::string_view text) {
  constexpr auto kReadWrite = static_cast<fs::perms>(0666);
  const fs::path draft = target.parent_path() / fmt::format(".tailgp-{}-{:08x}", ::getpid(), std::random_device()());
  const OutputFile file(draft, O_CREAT | O_EXCL, fs::exists(earlier) ? earlier.permissions() : kReadWrite);
  try {
    file.write(text);
    file.synchronise();
    if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions());  // the umask may have narrowed them
    fs::rename(draft, target);
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

[[noreturn]] void fail_to_read(std::string_view name) {
  throw InputError(fmt::format("Cannot read {}: {}.", name, std::generic_category().message(errno)));
}

}  // namespace

Array<char> read_stream(std::FILE* file, std::string_view name, std::size_t expected_size) {
  auto text = large_array<char>(expected_size + 4096);
  std::size_t size = 0;
  while ((size += std::fread(text.data() + size, 1, text.size() - size, file)) == text.size()) text.resize(2 * size);
  if (std::ferror(file) != 0) fail_to_read(name);
  text.resize(size);
  return text;
}

Array<char> read_file(const fs::path& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) fail_to_read(path.string());
  std::error_code no_size;  // as for a pipe
  const std::uintmax_t size = fs::file_size(path, no_size);
  return read_stream(file.get(), path.string(), no_size ? 0 : size);
}

void write_atomically(const fs::path& path, std::string_view text) {
  try {
    const fs::file_status earlier = fs::status(path);
    if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
      OutputFile(path, 0, {}).write(text);
    } else {
      replace(fs::exists(earlier) ? fs::canonical(path) : path, earlier, text);
    }
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("{} could not be written: {}. Any earlier file of that name is unchanged.",
                                 path.string(), error.code().message()));
  }
}

}  // namespace tailgp
