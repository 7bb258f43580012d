swellgrid_library(core_export
  SOURCES job_cost.cc staged_folder.cc
  PUBLIC core_base core_project proto)
