swellgrid_library(test_pretend_export
  SOURCES pretend_export.cc
  PUBLIC coordinator_export demo_recording test_support)

swellgrid_test(coordinator_export_test
  SOURCES export_test.cc faults_test.cc
  LIBRARIES test_export_tree test_pretend_export test_project_draft)
