file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER host_sources EXCLUDE REGEX "^(jobs/|program/|backend/no_gpu)")
file(GLOB job_sources CONFIGURE_DEPENDS jobs/*.cpp)

# Each source is compiled once, for both the static and the shared library.
set(link_dependencies fmt::fmt OpenBLAS::OpenBLAS Threads::Threads)
add_library(tailgp_host OBJECT ${host_sources})
target_link_libraries(tailgp_host PRIVATE tailgp_flags ${link_dependencies} Eigen3::Eigen Boost::headers
                                          nlohmann_json::nlohmann_json)
set(cpu_objects $<TARGET_OBJECTS:tailgp_host>)

# Compiles the jobs for one instruction set, into a namespace of that name.
macro(add_cpu_target name)
  add_library(tailgp_${name} OBJECT ${job_sources})
  target_include_directories(tailgp_${name} PRIVATE cpu)
  target_compile_definitions(tailgp_${name} PRIVATE TAILGP_TARGET=${name})
  target_compile_options(tailgp_${name} PRIVATE -O2 ${ARGN})
  target_link_libraries(tailgp_${name} PRIVATE tailgp_flags)
  list(APPEND cpu_objects $<TARGET_OBJECTS:tailgp_${name}>)
endmacro()

add_cpu_target(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_target(avx2 -mavx2 -mfma)
  add_cpu_target(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()

if(TAILGP_WITH_CUDA)
  add_subdirectory(../cuda cuda)
  list(APPEND link_dependencies CUDA::cudart_static)  # static, so that a program starts where no CUDA is installed
else()
  add_library(tailgp_gpu OBJECT backend/no_gpu.cpp)
  target_link_libraries(tailgp_gpu PRIVATE tailgp_flags)
endif()

function(add_tailgp_library target kind)
  string(TOUPPER ${kind} type)
  add_library(${target} ${type} ${cpu_objects} $<TARGET_OBJECTS:tailgp_gpu>)
  add_library(tailgp::${kind} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tailgp EXPORT_NAME ${kind} LINKER_LANGUAGE CXX)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${link_dependencies})
endfunction()

add_tailgp_library(tailgp static)
add_tailgp_library(tailgp_shared shared)
set_target_properties(tailgp_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(tailgp_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
if(BUILD_SHARED_LIBS)
  add_library(tailgp::tailgp ALIAS tailgp_shared)
else()
  add_library(tailgp::tailgp ALIAS tailgp)
endif()

add_subdirectory(program)
