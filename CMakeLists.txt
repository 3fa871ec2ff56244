cmake_minimum_required(VERSION 3.22)
project(tailgp VERSION 0.1.0 DESCRIPTION "Heavy-tailed Gaussian processes on CPU and GPU" LANGUAGES CXX)

option(TAILGP_CUDA "Build the CUDA backend if nvcc is found" ON)
option(TAILGP_TESTS "Build the tests" OFF)
option(TAILGP_BENCHMARKS "Build the benchmarks" OFF)
option(TAILGP_EXAMPLES "Build the examples" OFF)
option(TAILGP_INSTALL "Install the libraries, the program and the package files" ${PROJECT_IS_TOP_LEVEL})
option(TAILGP_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)  # 3.4 or later; asking for 3.4 would refuse 5
find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
find_package(OpenBLAS REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(tailgp_flags INTERFACE FMT_DEPRECATED_HEAVY_CORE)  # keeps fmt::format in <fmt/core.h>
endif()

if(PROJECT_IS_TOP_LEVEL OR TAILGP_INSTALL)
  add_subdirectory(src)
else()
  add_subdirectory(src EXCLUDE_FROM_ALL)  # a parent project builds only what it links
endif()

if(TAILGP_INSTALL)
  include(cmake/Install.cmake)
endif()
if(TAILGP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TAILGP_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(TAILGP_EXAMPLES)
  add_subdirectory(examples)
endif()
