swellgrid_test(find_test
  SOURCES *.cc
  LIBRARIES worker_find test_project_draft OpenCV::imgproc PkgConfig::libhwy TBB::tbb)
