swellgrid_library(core_stack
  PUBLIC core_project proto
  PRIVATE PkgConfig::libutf8proc TBB::tbb)
