swellgrid_library(core_ledger
  PUBLIC core_outputs
  PRIVATE core_stack TBB::tbb)
