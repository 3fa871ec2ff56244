#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <sys/types.h>

#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

namespace tailgp::cuda {

/// Throws the DeviceError for a failure while doing something, such as "copying memory".
[[noreturn]] void fail(std::string_view doing, std::string_view cause);
void check(cudaError_t status, std::string_view doing);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// A device, and one stream on it.
class Stream {
 public:
  /// Makes the device current for its lifetime. It pushes a context and pops it, since going back with cudaSetDevice
  /// would start up device 0 in every process of a node.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(const Stream& stream);
    Scope(const Scope&) = delete;
    ~Scope();
  };

  /// Makes a stream of its own if `callers` is null.
  Stream(int device, cudaStream_t callers);
  Stream(const Stream&) = delete;

  cudaStream_t get() const { return stream_; }
  void wait() const;
  /// False after an error that CUDA does not recover from, and in the child of a fork.
  bool works() const;

  /// Calls `destroy` once the stream's work is done. On a device that has failed, nothing is left to destroy.
  void dispose(const std::function<void()>& destroy) const noexcept;

  template <class Handle, class Destroy>
  Owned<Handle> own(Handle handle, Destroy destroy) const {
    return {handle, [this, destroy](Handle owned) { dispose([&] { destroy(owned); }); }};
  }

 private:
  const pid_t process_;
  CUcontext context_ = nullptr;
  cudaStream_t stream_;
  Owned<cudaStream_t> own_stream_;
};

}  // namespace tailgp::cuda
