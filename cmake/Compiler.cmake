set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# What all of our own code is compiled with. None of it reaches users.
add_library(tailgp_flags INTERFACE)
target_include_directories(tailgp_flags INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
# Equal bits on every target need the compiler to fuse and reorder nothing, whatever flags a parent project has set.
set(host_flags -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra $<$<BOOL:${TAILGP_WERROR}>:-Werror>)
set(cuda_flags -fmad=false --expt-relaxed-constexpr $<$<BOOL:${TAILGP_WERROR}>:-Werror=all-warnings>)
target_compile_options(tailgp_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
                                              "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
