swellgrid_library(core_project
  SOURCES archive.cc calibration.cc entry_reader.cc event_marks.cc mask_array.cc mask_array_writer.cc mask_stream.cc
          npy_header.cc polygon.cc project.cc project_upgrade.cc project_writer.cc prompts.cc python_json.cc roi.cc
          run_inflater.cc safe_name.cc stored_event.cc unicode.cc zip_file.cc zip_writer.cc
  PUBLIC core_base
  PRIVATE OpenCV::imgproc PkgConfig::libdeflate PkgConfig::libisal PkgConfig::libutf8proc PkgConfig::libzip
          PkgConfig::zlib)
