swellgrid_library(core_cohort
  ALONE report.cc statistics/t_distribution.cc
  PUBLIC core_outputs
  PRIVATE Boost::headers)

file(GLOB report_files CONFIGURE_DEPENDS report/*)
set_source_files_properties(report.cc PROPERTIES
  COMPILE_DEFINITIONS SWELLGRID_REPORT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report"
  OBJECT_DEPENDS "${report_files}")
