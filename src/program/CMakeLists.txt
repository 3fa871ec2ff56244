find_package(CLI11 REQUIRED)

file(GLOB program_sources CONFIGURE_DEPENDS *.cpp)
add_executable(tailgp_program ${program_sources})
set_target_properties(tailgp_program PROPERTIES OUTPUT_NAME tailgp)
target_compile_definitions(tailgp_program PRIVATE TAILGP_VERSION="${PROJECT_VERSION}")
include(GNUInstallDirs)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(launch.cpp PROPERTIES COMPILE_DEFINITIONS TAILGP_PROGRAM_TO_LIBRARIES="${to_libraries}")
target_include_directories(tailgp_program SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(tailgp_program PRIVATE tailgp tailgp_flags CLI11::CLI11 fmt::fmt ${OpenBLAS_LIBRARIES}
                                             ${CMAKE_DL_LIBS})
# Parsing arguments takes no time, but optimising the parser does.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
