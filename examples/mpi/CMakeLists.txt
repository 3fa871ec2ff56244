add_executable(example_mpi cohort.cpp)
target_link_libraries(example_mpi PRIVATE tailgp::mpi)
add_mpi_test(example_mpi_agrees_with_the_program ${PROJECT_SOURCE_DIR}/tests/mpi/example-agrees
             $<TARGET_FILE:tailgp_program> ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:example_mpi>)
