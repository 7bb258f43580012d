swellgrid_library(core_stack
  SOURCES
    bmp.cc decoder.cc extract_cache.cc find_stack.cc fingerprint.cc formats.cc frame_names.cc jpeg.cc orientation.cc
    png.cc png_unfilter.cc samples.cc side_by_side.cc source.cc source_file.cc stack.cc stored_path.cc survey.cc
    tiff_decode.cc tiff_description.cc tiff_file.cc tiff_list.cc tiff_tag.cc
  PUBLIC core_project proto
  PRIVATE
    PkgConfig::libdeflate PkgConfig::libhwy PkgConfig::libtiff-4 PkgConfig::libturbojpeg PkgConfig::libutf8proc
    PkgConfig::spng TBB::tbb)
