#include "fuzzer.hpp"

#include <cstddef>
#include <cstdint>

#include "tailgp/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const tailgp::InputError& error) {
    require(*error.what() != '\0');
  }
  return 0;
}
