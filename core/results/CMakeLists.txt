swellgrid_library(core_results
  PUBLIC core_project proto)
