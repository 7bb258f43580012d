swellgrid_library(core_outputs
  PUBLIC core_draw core_trace proto
  PRIVATE OpenCV::imgproc PkgConfig::libisal TBB::tbb)
