
add_executable(cluster_bench cluster_bench.cc)
target_link_libraries(cluster_bench PRIVATE test_cluster)
set_target_properties(cluster_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
