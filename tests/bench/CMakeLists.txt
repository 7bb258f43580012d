
add_executable(cluster_bench cluster_bench.cc)
target_link_libraries(cluster_bench PRIVATE test_cluster)
set_target_properties(cluster_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_package(benchmark CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_library(STB stb REQUIRED)
add_executable(libraries_bench libraries_bench.cc)
target_link_libraries(libraries_bench PRIVATE
  core_formats kernels test_image_files benchmark::benchmark OpenCV::imgproc PNG::PNG PkgConfig::libdeflate
  PkgConfig::libisal PkgConfig::libzip ${STB})
set_target_properties(libraries_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
