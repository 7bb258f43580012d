swellgrid_test(outputs_test
  LIBRARIES core_cohort core_stack test_image_files test_project_draft OpenCV::imgproc PkgConfig::libtiff-4 TBB::tbb)
