#pragma once

namespace tailgp::cuda {

/// A __global__ function as Queue takes it. The tests' emulator has its own, which notes the parameters' types.
template <class... Parameters>
const void* entry_of(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace tailgp::cuda
