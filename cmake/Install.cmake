include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tailgp)

# Dependencies outside the system's folders, as in a conda environment, are found where the build found them.
set_target_properties(tailgp_shared tailgp_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tailgp_shared EXPORT tailgp-shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS tailgp EXPORT tailgp-static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS tailgp_program)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT tailgp-shared NAMESPACE tailgp:: DESTINATION ${package_dir})
install(EXPORT tailgp-static NAMESPACE tailgp:: DESTINATION ${package_dir})
if(TAILGP_WITH_MPI)
  set_target_properties(tailgp_mpi_world PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tailgp_mpi_world LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS tailgp_mpi EXPORT tailgp-mpi)
  install(EXPORT tailgp-mpi NAMESPACE tailgp:: DESTINATION ${package_dir})
endif()
configure_file(cmake/tailgp-config.cmake.in tailgp-config.cmake @ONLY)
write_basic_package_version_file(tailgp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tailgp-config.cmake ${PROJECT_BINARY_DIR}/tailgp-config-version.cmake
              cmake/FindOpenBLAS.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(TAILGP_WITH_CUDA)
  set(cuda_libs "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt")
endif()
configure_file(cmake/tailgp.pc.in tailgp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tailgp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
