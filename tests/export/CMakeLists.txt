swellgrid_test(export_test
  SOURCES *.cc
  LIBRARIES coordinator core_stack demo_recording test_export_tree test_project_draft)
