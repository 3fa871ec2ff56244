# Sets TAILGP_WITH_CUDA, and enables the language, if CUDA is wanted and there is an nvcc.
set(TAILGP_WITH_CUDA OFF)
if(TAILGP_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
endif()
if(NOT TAILGP_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "tailgp: building for the CPU only")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)  # 90 brings PTX too, which later GPUs compile on first use
endif()
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # named as a target instead, so that the static package passes it on
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # which CMake knows by itself only from 3.25.2
set(CMAKE_CUDA_EXTENSIONS OFF)
find_package(CUDAToolkit 12.1 REQUIRED)

# Optimising the kernels takes minutes. The switch is not an option, so that the next configuration forgets it.
if("$ENV{TAILGP_QUICK_CUDA}" AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  message(STATUS "tailgp: the CUDA kernels will not be optimised, as TAILGP_QUICK_CUDA asks")
  set(effort --Ofast-compile=max)
  set(TAILGP_QUICK_CUDA ON)
else()
  set(effort --threads=2 --split-compile=8)
endif()
target_compile_options(tailgp_flags INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${effort}>")

set(TAILGP_WITH_CUDA ON)
target_compile_definitions(tailgp_flags INTERFACE TAILGP_WITH_CUDA)
message(STATUS "tailgp: building for the CPU and for CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
