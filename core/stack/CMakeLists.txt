swellgrid_library(core_stack
  PUBLIC core_project proto
  PRIVATE TBB::tbb)
