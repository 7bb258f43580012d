add_library(faults MODULE faults.cc)
# It is loaded before a sanitizer's own library.
target_compile_options(faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(faults PRIVATE -fno-sanitize=all)

swellgrid_library(test_cluster
  SOURCES cluster.cc
  PUBLIC core_service demo_recording test_process)
target_compile_definitions(test_cluster PRIVATE SWELLGRID_FAULTS="$<TARGET_FILE:faults>")
add_dependencies(test_cluster faults)

swellgrid_test(cluster_test
  LIBRARIES coordinator PkgConfig::libtiff-4 test_cluster test_plain_film)
target_compile_definitions(cluster_test PRIVATE SWELLGRID_PROGRAM="$<TARGET_FILE:swellgrid>"
  SWELLGRID_RELEASED_STATES="${CMAKE_CURRENT_SOURCE_DIR}/released_states")
