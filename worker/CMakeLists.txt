swellgrid_library(worker
  SOURCES engine.h
  PUBLIC core_export core_stack core_trace)
set_target_properties(worker PROPERTIES LINKER_LANGUAGE CXX)
