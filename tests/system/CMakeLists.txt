swellgrid_library(test_process
  SOURCES process.cc
  PUBLIC test_export_tree)
target_compile_definitions(test_process PRIVATE SWELLGRID_PROGRAM="$<TARGET_FILE:swellgrid>")
add_dependencies(test_process swellgrid)

swellgrid_test(run_test
  SOURCES project_limits_test.cc run_test.cc upgrade_test.cc
  LIBRARIES demo_recording PkgConfig::zlib test_memory_cap test_project_draft)
target_compile_definitions(run_test PRIVATE SWELLGRID_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")

swellgrid_library(test_memory_cap
  SOURCES memory_cap.cc
  PUBLIC test_process
  PRIVATE GTest::gtest)
target_compile_definitions(test_memory_cap PRIVATE SWELLGRID_PROGRAM="$<TARGET_FILE:swellgrid>")

swellgrid_test(input_limits_test
  SOURCES input_limits_test.cc
  LIBRARIES PkgConfig::zlib test_hdf5_writer test_image_files test_memory_cap test_project_draft)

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
  SOURCES cluster_access_test.cc cluster_daemon_test.cc cluster_faults_test.cc cluster_metrics_test.cc
          cluster_test.cc
  LIBRARIES coordinator PkgConfig::libtiff-4 test_cluster)
target_compile_definitions(cluster_test PRIVATE SWELLGRID_PROGRAM="$<TARGET_FILE:swellgrid>"
  SWELLGRID_RELEASED_STATES="${CMAKE_CURRENT_SOURCE_DIR}/cluster_states")

swellgrid_test(strangers_test
  SOURCES strangers_test.cc
  LIBRARIES test_cluster)

add_test(NAME ReportInChromium COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py $<TARGET_FILE:swellgrid>)
set_tests_properties(ReportInChromium PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

add_test(NAME PythonProjects
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/python_projects_test.py $<TARGET_FILE:swellgrid>)
