swellgrid_test(worker_test
  SOURCES engine_test.cc measure_test.cc
  LIBRARIES worker demo_recording OpenCV::imgproc rapidcheck)
target_compile_definitions(worker_test PRIVATE $<$<BOOL:${SWELLGRID_CUDA}>:SWELLGRID_CUDA>)
