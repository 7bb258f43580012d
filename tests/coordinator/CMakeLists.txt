add_subdirectory(export)

swellgrid_test(coordinator_test
  SOURCES scheduler_test.cc schedules_test.cc state_test.cc
  LIBRARIES coordinator)
