find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

foreach(folder support core/base core/service core/project core/stack core/trace core/export kernels worker worker/science coordinator client system bench fuzz)
  add_subdirectory(${folder})
endforeach()
