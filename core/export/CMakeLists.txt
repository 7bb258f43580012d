swellgrid_library(core_export
  SOURCES arrival_files.cc canvas.cc cohort.cc csv.cc deflater.cc documents.cc event_writer.cc image_file.cc
          job_cost.cc layout.cc manifests.cc map_figure.cc maps.cc markup.cc metadata_join.cc
          metadata_sheet.cc metric_plots.cc metric_tables.cc metrics.cc metrics_summary.cc outputs.cc plot.cc
          quality_flags.cc report.cc report_part.cc staged_folder.cc workbook.cc
  PUBLIC core_base core_project core_trace proto
  PRIVATE OpenCV::imgproc PkgConfig::cairo PkgConfig::freetype2 PkgConfig::libisal PkgConfig::libturbojpeg
          PkgConfig::libutf8proc TBB::tbb)

find_file(SWELLGRID_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu REQUIRED)
set_source_files_properties(canvas.cc PROPERTIES
  COMPILE_DEFINITIONS SWELLGRID_FONT="${SWELLGRID_FONT}"
  OBJECT_DEPENDS ${SWELLGRID_FONT})

file(GLOB report_files report/*)
set_source_files_properties(report.cc PROPERTIES
  COMPILE_DEFINITIONS SWELLGRID_REPORT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report"
  OBJECT_DEPENDS "${report_files}")
