find_package(TBB REQUIRED GLOBAL)
sunlit_add_layer(sunlit_parallel EXCLUDE ranks.cpp LIBRARIES TBB::tbb)

# A target of its own, so that `sunlit` neither needs nor loads MPI.
option(SUNLIT_BUILD_MPI "Build sunlit-mpi if MPI is installed" ${SUNLIT_BUILD_APPS})
if(SUNLIT_BUILD_MPI AND NOT CMAKE_CROSSCOMPILING)
  find_package(MPI COMPONENTS C QUIET GLOBAL)
endif()
if(MPI_C_FOUND)
  add_library(sunlit_parallel_mpi STATIC ranks.cpp)
  sunlit_target_defaults(sunlit_parallel_mpi)
  target_compile_definitions(sunlit_parallel_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(sunlit_parallel_mpi PRIVATE MPI::MPI_C)
endif()
