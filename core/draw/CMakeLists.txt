swellgrid_library(core_draw
  ALONE surface.cc
  PUBLIC core_results
  PRIVATE OpenCV::imgproc PkgConfig::cairo PkgConfig::freetype2 PkgConfig::pugixml)

find_file(SWELLGRID_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu REQUIRED)
set_source_files_properties(surface.cc PROPERTIES
  COMPILE_DEFINITIONS SWELLGRID_FONT="${SWELLGRID_FONT}"
  OBJECT_DEPENDS ${SWELLGRID_FONT})
