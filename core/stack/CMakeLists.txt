swellgrid_library(core_stack
  SOURCES stack.h
  PUBLIC core_project proto)
set_target_properties(core_stack PROPERTIES LINKER_LANGUAGE CXX)
