file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/src/(jobs|program)/[^/]*$")
file(GLOB job_sources CONFIGURE_DEPENDS jobs/*.cpp)

add_library(tailgp ${host_sources})
add_library(tailgp::tailgp ALIAS tailgp)
target_compile_features(tailgp PUBLIC cxx_std_20)
target_include_directories(tailgp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(tailgp SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(tailgp PRIVATE tailgp_flags fmt::fmt Eigen3::Eigen Boost::headers nlohmann_json::nlohmann_json
                                     ${OpenBLAS_LIBRARIES} Threads::Threads)

# Compiles the jobs for one instruction set, into a namespace of that name.
function(add_cpu_target name)
  if(job_sources)
    add_library(tailgp_${name} OBJECT ${job_sources})
    target_include_directories(tailgp_${name} PRIVATE cpu)
    target_compile_definitions(tailgp_${name} PRIVATE TAILGP_TARGET=${name})
    target_compile_options(tailgp_${name} PRIVATE -O2 ${ARGN})
    target_link_libraries(tailgp_${name} PRIVATE tailgp_flags)
    target_sources(tailgp PRIVATE $<TARGET_OBJECTS:tailgp_${name}>)
  endif()
endfunction()

add_cpu_target(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_target(avx2 -mavx2 -mfma)
  add_cpu_target(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()
