cmake_minimum_required(VERSION 3.25)
project(swellgrid VERSION 0.2.0 LANGUAGES C CXX)

option(SWELLGRID_CUDA "Build the CUDA back end if nvcc is found" ON)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

include(cmake/compilers.cmake)
include(cmake/libraries.cmake)
include(cmake/targets.cmake)

# A folder may use only those added before it; coordinator and worker do not use each other.
add_subdirectory(proto)
add_subdirectory(core/base)
add_subdirectory(core/service)
add_subdirectory(core/project)
add_subdirectory(core/stack)
add_subdirectory(core/trace)
add_subdirectory(core/export)
add_subdirectory(kernels)
add_subdirectory(worker)
add_subdirectory(coordinator)
add_subdirectory(client)
add_subdirectory(deploy)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
