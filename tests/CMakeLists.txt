find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(tailgp_tests ${test_sources})
target_include_directories(tailgp_tests PRIVATE .)
target_compile_definitions(tailgp_tests PRIVATE TAILGP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the library; optimising them too would double the build. The oracle is the exception.
target_compile_options(tailgp_tests PRIVATE -O0)
set_source_files_properties(support/oracle.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=all")
target_link_libraries(tailgp_tests PRIVATE tailgp tailgp_flags fmt::fmt Eigen3::Eigen Boost::headers
                                           nlohmann_json::nlohmann_json GTest::gmock_main)
add_test(NAME tailgp_tests COMMAND tailgp_tests)
