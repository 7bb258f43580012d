swellgrid_library(core_trace
  SOURCES trace.h
  PUBLIC core_base)
set_target_properties(core_trace PROPERTIES LINKER_LANGUAGE CXX)
