swellgrid_library(core_trace
  SOURCES hdf5_file.cc trace.cc wavesurfer.cc
  PUBLIC core_base
  PRIVATE PkgConfig::hdf5 PkgConfig::libutf8proc)
