find_package(benchmark CONFIG REQUIRED)
find_package(PNG REQUIRED)

swellgrid_test(kernels_test LIBRARIES kernels core_formats OpenCV::imgproc PNG::PNG rapidcheck)

add_executable(kernels_bench kernels_bench.cc)
target_link_libraries(kernels_bench PRIVATE kernels benchmark::benchmark)
set_target_properties(kernels_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

if(SWELLGRID_CUDA)
  add_executable(resident_bench resident_bench.cc)
  target_link_libraries(resident_bench PRIVATE kernels CUDA::cudart_static)
  set_target_properties(resident_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
