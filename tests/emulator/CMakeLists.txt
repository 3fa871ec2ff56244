# The CUDA backend's own sources, compiled by the C++ compiler against an emulated GPU.
foreach(header cuda.h cuda_runtime_api.h cublas_v2.h cusolverDn.h thrust/execution_policy.h thrust/gather.h thrust/scan.h
               thrust/scatter.h)
  file(CONFIGURE OUTPUT include/${header} CONTENT "#include \"emulator/api.hpp\"\n")
endforeach()

file(GLOB host_code CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/cuda/*.cpp)
list(REMOVE_ITEM host_code ${PROJECT_SOURCE_DIR}/cuda/shared_library.cpp)
file(GLOB device_code CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/jobs/*.cpp ${PROJECT_SOURCE_DIR}/cuda/*.cu)
set_source_files_properties(${device_code} PROPERTIES LANGUAGE CXX
  COMPILE_OPTIONS "-O1;-Wno-unknown-pragmas;-include;${CMAKE_CURRENT_SOURCE_DIR}/device_code.hpp")
file(GLOB own_tests CONFIGURE_DEPENDS *_test.cpp)
set_source_files_properties(${own_tests} PROPERTIES COMPILE_OPTIONS -O0)

# These objects define all that the library's GPU part does, so the linker leaves that part in the archive.
add_executable(tailgp_emulated_tests ${host_code} ${device_code})
target_include_directories(tailgp_emulated_tests PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/include ${PROJECT_SOURCE_DIR}/cuda)
target_compile_definitions(tailgp_emulated_tests PRIVATE TAILGP_TARGET=cuda)
target_link_libraries(tailgp_emulated_tests PRIVATE tailgp_test_objects OpenBLAS::OpenBLAS)

add_test(NAME emulated_gpu COMMAND tailgp_emulated_tests --gtest_filter=*/cuda:Emulat*)
set_tests_properties(emulated_gpu PROPERTIES ENVIRONMENT TAILGP_REQUIRE_GPU=1)
