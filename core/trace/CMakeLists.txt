swellgrid_library(core_trace
  PUBLIC core_formats
  PRIVATE absl::time ${EDFLIB} TBB::tbb)
