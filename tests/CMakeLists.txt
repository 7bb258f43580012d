find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# What `./dev package` bundles for a GPU machine.
add_custom_target(gpu_checks DEPENDS swellgrid kernels_test worker_test kernels_bench $<$<BOOL:${SWELLGRID_CUDA}>:resident_bench>)
