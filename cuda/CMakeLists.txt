file(GLOB cuda_sources CONFIGURE_DEPENDS *.cpp *.cu)
set_source_files_properties(${job_sources} PROPERTIES LANGUAGE CUDA)

add_library(tailgp_gpu OBJECT ${cuda_sources} ${job_sources})
target_include_directories(tailgp_gpu PRIVATE .)
target_compile_definitions(tailgp_gpu PRIVATE TAILGP_TARGET=cuda TAILGP_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(tailgp_gpu PRIVATE tailgp_flags fmt::fmt CUDA::cudart_static)
