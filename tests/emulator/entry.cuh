// Takes the place of cuda/entry.cuh.
#pragma once

#include <tuple>
#include <utility>

#include "emulator/gpu.hpp"

namespace tailgp::cuda {

/// Copies a launch's arguments, as CUDA does, and binds the kernel to them.
template <class... Parameters>
emulator::Work bind_arguments(const void* entry, void** arguments) {
  const auto kernel = reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(entry));
  const auto next = [&] { return *arguments++; };
  std::tuple<Parameters...> values{*static_cast<Parameters*>(next())...};
#if __has_builtin(__builtin_clear_padding)
  std::apply(
      [](auto&... value) {
        ((__builtin_clear_padding(&value), emulator::refuse_host_pointers(&value, sizeof value)), ...);
      },
      values);
#endif
  return [kernel, values] { std::apply(kernel, values); };
}

template <class... Parameters>
const void* entry_of(void (*kernel)(Parameters...)) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "before CUDA 12.1, a kernel's parameters take 4 KiB at most");
  return emulator::register_kernel(reinterpret_cast<const void*>(kernel), bind_arguments<Parameters...>);
}

}  // namespace tailgp::cuda
