add_library(tailgp_communicator OBJECT communicator.cpp)
target_link_libraries(tailgp_communicator PRIVATE tailgp_flags MPI::MPI_CXX)

# Static, and small: it holds only the calls to MPI, and goes with either of the libraries.
add_library(tailgp_mpi STATIC mpi.cpp $<TARGET_OBJECTS:tailgp_communicator>)
add_library(tailgp::mpi ALIAS tailgp_mpi)
set_target_properties(tailgp_mpi PROPERTIES EXPORT_NAME mpi)
target_link_libraries(tailgp_mpi PUBLIC $<BUILD_INTERFACE:tailgp::tailgp> MPI::MPI_CXX)
# Not by linking tailgp_flags, which a static library would name in the installed package.
target_include_directories(tailgp_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tailgp_mpi PRIVATE ${host_flags})

add_library(tailgp_mpi_world MODULE world.cpp $<TARGET_OBJECTS:tailgp_communicator>)
set_target_properties(tailgp_mpi_world PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(tailgp_mpi_world PRIVATE tailgp_flags MPI::MPI_CXX)
add_dependencies(tailgp_program tailgp_mpi_world)
