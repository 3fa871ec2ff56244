#include "stream.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "backend/gpu.hpp"
#include "shared_library.hpp"
#include "tailgp/error.hpp"

namespace tailgp::cuda {
namespace {

constexpr const char* kDriverFile = "libcuda.so.1";

struct Driver {
  SharedLibrary library{kDriverFile};
  decltype(&cuGetErrorString) error_string = TAILGP_LOAD(library, cuGetErrorString);
  decltype(&cuDeviceGet) device = TAILGP_LOAD(library, cuDeviceGet);
  decltype(&cuDevicePrimaryCtxRetain) primary_context = TAILGP_LOAD(library, cuDevicePrimaryCtxRetain);
  decltype(&cuCtxPushCurrent_v2) push = TAILGP_LOAD(library, cuCtxPushCurrent_v2);
  decltype(&cuCtxPopCurrent_v2) pop = TAILGP_LOAD(library, cuCtxPopCurrent_v2);
  decltype(&cuPointerGetAttribute) pointer_attribute = TAILGP_LOAD(library, cuPointerGetAttribute);
};

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check_driver(CUresult status, std::string_view doing) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver().error_string(status, &cause);
  fail(doing, cause ? cause : "unknown error");
}

}  // namespace

void fail(std::string_view doing, std::string_view cause) {
  cudaGetLastError();  // Otherwise a later call would report this error again.
  throw DeviceError(fmt::format("CUDA failed while {}: {}. The CPU backend still works.", doing, cause));
}

void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) fail(doing, cudaGetErrorString(status));
}

Stream::Scope::Scope(const Stream& stream) {
  if (stream.process_ != getpid()) {
    throw DeviceError("CUDA does not work in the child of a fork. Start a new process, or use the CPU backend.");
  }
  check_driver(driver().push(stream.context_), "selecting the device");
}

Stream::Scope::~Scope() {
  CUcontext popped = nullptr;
  driver().pop(&popped);
}

Stream::Stream(int device, cudaStream_t callers) : process_(getpid()), stream_(callers) {
  CUdevice handle = 0;
  check_driver(driver().device(&handle, device), "starting the device");
  // Like the CUDA runtime, we never release it, so only a process's first use of a device is slow.
  check_driver(driver().primary_context(&context_, handle), "starting the device");
  if (callers) return;
  const Scope scope(*this);
  // This kind of stream waits for the default stream, where a caller who names none has made its data.
  check(cudaStreamCreate(&stream_), "making a stream");
  own_stream_ = own(stream_, cudaStreamDestroy);
}

void Stream::wait() const { check(cudaStreamSynchronize(stream_), "running its work"); }

bool Stream::works() const {
  try {
    const Scope scope(*this);
    if (const cudaError_t status = cudaStreamQuery(stream_); status != cudaErrorNotReady)
      check(status, "running its work");
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

void Stream::dispose(const std::function<void()>& destroy) const noexcept {
  try {
    const Scope scope(*this);
    wait();
    destroy();
  } catch (const DeviceError&) {
    return;
  }
}

}  // namespace tailgp::cuda

int tailgp::gpu_holding(const void* pointer) {
  if (!cuda::SharedLibrary::is_loaded(cuda::kDriverFile)) return -1;
  const auto read = [pointer](void* value, CUpointer_attribute attribute) {
    return cuda::driver().pointer_attribute(value, attribute, reinterpret_cast<CUdeviceptr>(pointer)) == CUDA_SUCCESS;
  };
  unsigned type = 0;
  int device = -1;
  const bool on_gpu = read(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) && type == CU_MEMORYTYPE_DEVICE;
  return on_gpu && read(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) ? device : -1;
}
