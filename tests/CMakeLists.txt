find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

foreach(folder support core/base core/service core/project core/stack core/trace core/export kernels worker worker/science coordinator client system bench fuzz)
  add_subdirectory(${folder})
endforeach()

# What `./dev package` bundles for a GPU machine.
add_custom_target(gpu_checks DEPENDS swellgrid kernels_test worker_test kernels_bench $<$<BOOL:${SWELLGRID_CUDA}>:resident_bench>)
