#include "ranks/ranks.hpp"

#include <fmt/core.h>

#include <new>

#include "tailgp/error.hpp"

namespace tailgp {
namespace {

struct Verdict {
  enum class Kind { none, input, device, other };

  Kind kind = Kind::none;
  int rank = 0;
  bool unanimous = true;
};

/// With its message.
using Report = std::pair<Verdict, std::string>;

Report report_of(const std::exception_ptr& failure, int rank) {
  if (!failure) return {};
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    return {{Verdict::Kind::input, rank}, error.what()};
  } catch (const DeviceError& error) {
    return {{Verdict::Kind::device, rank}, error.what()};
  } catch (const std::bad_alloc&) {
    return {{Verdict::Kind::other, rank}, "There is not enough memory."};
  } catch (const std::exception& error) {
    return {{Verdict::Kind::other, rank}, error.what()};
  } catch (...) {
    return {{Verdict::Kind::other, rank}, "The progress callback threw an exception."};
  }
}

void keep_first(Report& earlier, const Report& later) {
  const bool unanimous = earlier.first.unanimous && later.first.unanimous && earlier.second == later.second;
  if (earlier.first.kind == Verdict::Kind::none) earlier = later;
  earlier.first.unanimous = unanimous;
}

}  // namespace

void Ranks::settle(const std::exception_ptr& failure) const {
  const auto [verdict, cause] = fold(report_of(failure, rank()), keep_first);
  if (verdict.kind == Verdict::Kind::none) return;
  network_->failed = true;
  const std::string message = verdict.unanimous ? cause : fmt::format("Rank {}: {}", verdict.rank, cause);
  if (verdict.kind == Verdict::Kind::input) throw InputError(message);
  if (verdict.kind == Verdict::Kind::device) throw DeviceError(message);
  throw Error(message);
}

}  // namespace tailgp
