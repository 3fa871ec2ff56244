// What the C API's handles hold, and what every call does at the boundary.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/settings.hpp"
#include "table/cells.hpp"
#include "tailgp/fit.hpp"
#include "tailgp/likelihood.hpp"
#include "tailgp/tailgp.h"

struct tailgp_context {
  tailgp::Context context;
};

struct tailgp_table {
  tailgp::Table table{};
  std::string notes{};
};

struct tailgp_model {
  tailgp::ModelSettings settings{};
};

struct tailgp_fit {
  tailgp::Fit fit;
  tailgp::detail::Lazy<std::string> status{}, summary{}, json{};
  tailgp::detail::Lazy<std::vector<tailgp::Estimate>> estimates{};
};

struct tailgp_likelihood {
  tailgp::Likelihood likelihood;
};

namespace tailgp::c {

/// Keeps the message of the exception in flight, and returns its status.
tailgp_status failure() noexcept;

template <class Call>
tailgp_status guarded(const Call& call) noexcept {
  try {
    call();
    return TAILGP_OK;
  } catch (...) {
    return failure();
  }
}

[[noreturn]] void refuse_null(const char* argument);
void require_length(const char* argument, std::size_t given, std::size_t wanted);
void require_index(std::size_t index, std::size_t count);

template <class T>
T* required(T* pointer, const char* argument) {
  if (pointer == nullptr) refuse_null(argument);
  return pointer;
}

template <class T>
std::span<T> array(T* values, std::size_t count, const char* argument) {
  return {count > 0 ? required(values, argument) : values, count};
}

/// Stores a new handle, which holds what `make` returns.
template <class Handle, class Make>
tailgp_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    *required(handle, "the place for the new handle") = nullptr;
    *handle = new Handle(make());
  });
}

/// Stores what `compute` returns.
template <class T, class Compute>
tailgp_status answer(T* output, const Compute& compute) noexcept {
  return guarded([&] {
    required(output, "the place for the result");
    *output = compute();
  });
}

inline Context context_of(const tailgp_context* context) { return context != nullptr ? context->context : Context(); }
inline const Table& table_of(const tailgp_table* table) { return required(table, "the table")->table; }
inline Model model_of(const tailgp_model* model) { return required(model, "the model")->settings.model(); }
inline const Fit& fit_of(const tailgp_fit* fit) { return required(fit, "the fit")->fit; }

inline std::optional<Fit> start_of(const tailgp_fit* start) {
  return start != nullptr ? std::optional(start->fit) : std::nullopt;
}

}  // namespace tailgp::c
