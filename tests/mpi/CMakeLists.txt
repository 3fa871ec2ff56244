function(add_mpi_test_program target)
  add_executable(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ..)
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE tailgp_flags fmt::fmt GTest::gmock)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
endfunction()

add_mpi_test_program(tailgp_mpi_tests fit_test.cpp)
target_link_libraries(tailgp_mpi_tests PRIVATE tailgp::mpi)
foreach(ranks 1 2 3)
  add_mpi_test(mpi_on_${ranks}_ranks ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:tailgp_mpi_tests> --gtest_brief=1)
endforeach()

add_mpi_test_program(tailgp_mpirun_tests mpirun_test.cpp ../support/program.cpp)
target_compile_definitions(tailgp_mpirun_tests PRIVATE TAILGP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           TAILGP_PROGRAM_DIR="$<TARGET_FILE_DIR:tailgp_program>" TAILGP_MPIRUN="${MPIEXEC_EXECUTABLE}")
target_link_libraries(tailgp_mpirun_tests PRIVATE tailgp GTest::gmock_main)
add_dependencies(tailgp_mpirun_tests tailgp_program)
add_mpi_test(program_under_mpirun tailgp_mpirun_tests)

add_executable(tailgp_mpi_latency latency.cpp)
target_link_libraries(tailgp_mpi_latency PRIVATE tailgp::mpi tailgp_flags)
