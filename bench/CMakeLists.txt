find_package(benchmark REQUIRED)

add_executable(tailgp_bench block_jobs.cpp cases.cpp cohort.cpp main.cpp model_jobs.cpp runner.cpp)
# The time goes to the library, so little optimisation is needed here.
target_compile_options(tailgp_bench PRIVATE -O1)
target_link_libraries(tailgp_bench PRIVATE tailgp tailgp_flags fmt::fmt OpenBLAS::OpenBLAS benchmark::benchmark)
if(TAILGP_WITH_CUDA)
  target_sources(tailgp_bench PRIVATE gpu.cpp)
  target_include_directories(tailgp_bench PRIVATE ${PROJECT_SOURCE_DIR}/cuda)
  target_link_libraries(tailgp_bench PRIVATE CUDA::cudart_static)
else()
  target_sources(tailgp_bench PRIVATE no_gpu.cpp)
endif()

if(TAILGP_TESTS)
  add_test(NAME benchmarks_run COMMAND tailgp_bench --shrink=500 --benchmark_min_time=0)
endif()
