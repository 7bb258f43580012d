add_subdirectory(export)

swellgrid_test(coordinator_test
  SOURCES allocator_test.cc metrics_test.cc scheduler_test.cc schedules_test.cc slurm_test.cc state_test.cc
  LIBRARIES coordinator)
