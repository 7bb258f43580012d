swellgrid_library(core_project
  PUBLIC core_formats
  PRIVATE OpenCV::imgproc PkgConfig::libdeflate PkgConfig::libisal TBB::tbb)
