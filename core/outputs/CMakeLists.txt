swellgrid_library(core_outputs
  PUBLIC core_draw core_trace proto
  PRIVATE core_stack OpenCV::imgproc PkgConfig::libisal TBB::tbb)
