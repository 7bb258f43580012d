swellgrid_library(core_trace
  PUBLIC core_formats
  PRIVATE ${EDFLIB} TBB::tbb)
