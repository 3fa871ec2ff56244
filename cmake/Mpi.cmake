set(TAILGP_WITH_MPI OFF)
if(TAILGP_MPI AND NOT SKBUILD)
  set(MPI_CXX_SKIP_MPICXX ON)  # the C++ bindings, which the standard has dropped
  find_package(MPI 3 COMPONENTS CXX)
  set(TAILGP_WITH_MPI ${MPI_CXX_FOUND})
endif()

# A test that starts ranks on this machine. Open MPI must be told to accept root, as in a container, and more ranks than
# cores; they talk through shared memory, and give way to each other while they wait.
function(add_mpi_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
               OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${settings}" TIMEOUT 300)
endfunction()
