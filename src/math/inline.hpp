#pragma once

// Code that every target shares is always inlined. An out-of-line copy would be a weak symbol, and the linker could
// then hand AVX-512 code to a processor that lacks it.
#ifdef __CUDACC__
#define TAILGP_INLINE __host__ __device__ __forceinline__
#else
#define TAILGP_INLINE inline __attribute__((always_inline))
#endif

/// Unrolls a loop whose length is known when it is compiled, or keeps one rolled to bound the size of the code.
#ifdef __CUDACC__
#define TAILGP_UNROLL _Pragma("unroll")
#define TAILGP_ROLLED _Pragma("unroll 1")
#elif defined(__SANITIZE_ADDRESS__)  // with a check at each unrolled access, a job would take minutes to compile
#define TAILGP_UNROLL
#define TAILGP_ROLLED
#else
#define TAILGP_UNROLL _Pragma("GCC unroll 32")
#define TAILGP_ROLLED
#endif
