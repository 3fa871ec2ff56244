# The target tailgp_python leaves a whole package in this folder of the build, so PYTHONPATH=build/python finds it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_UNITY_BUILD OFF)  # it would reach the sources of nanobind too
set(package ${CMAKE_CURRENT_BINARY_DIR}/tailgp)
nanobind_add_module(tailgp_core NB_SUPPRESS_WARNINGS src/module.cpp src/tables.cpp)
set_target_properties(tailgp_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                             INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(tailgp_core PRIVATE TAILGP_VERSION="${PROJECT_VERSION}")
target_link_libraries(tailgp_core PRIVATE tailgp tailgp_flags)
# Other modules in the process may hold another CUDA runtime, or another tailgp.
target_link_options(tailgp_core PRIVATE LINKER:--exclude-libs,ALL)

nanobind_add_stub(tailgp_python MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS tailgp_core)

if(SKBUILD)
  install(TARGETS tailgp_core DESTINATION tailgp)
  install(FILES ${package}/_core.pyi DESTINATION tailgp)
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB python_sources CONFIGURE_DEPENDS tailgp/*.py tailgp/py.typed)
  foreach(source ${python_sources})
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()

if(TAILGP_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()
