swellgrid_library(core_project
  SOURCES project.h
  PUBLIC core_base)
set_target_properties(core_project PROPERTIES LINKER_LANGUAGE CXX)
