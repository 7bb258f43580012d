swellgrid_library(core_stack
  SOURCES
    bmp.cc decoder.cc decompress.cc extract_cache.cc find_stack.cc fingerprint.cc formats.cc frame_names.cc jpeg.cc
    jpeg_header.cc orientation.cc palette.cc png.cc png_chunks.cc png_unfilter.cc samples.cc side_by_side.cc source.cc
    source_file.cc stack.cc stored_path.cc survey.cc tiff_decode.cc tiff_description.cc tiff_file.cc tiff_list.cc
    tiff_page.cc tiff_predictor.cc tiff_tag.cc
  PUBLIC core_project proto
  PRIVATE
    PkgConfig::libdeflate PkgConfig::libhwy PkgConfig::libtiff-4 PkgConfig::libturbojpeg PkgConfig::libutf8proc
    PkgConfig::libzstd TBB::tbb)
