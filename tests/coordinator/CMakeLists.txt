add_subdirectory(export)

swellgrid_test(coordinator_test
  SOURCES metrics_test.cc scheduler_test.cc schedules_test.cc state_test.cc
  LIBRARIES coordinator)
