swellgrid_library(core_trace
  SOURCES hdf5_chunks.cc hdf5_file.cc hdf5_handle.cc trace.cc wavesurfer.cc
  PUBLIC core_base
  PRIVATE PkgConfig::hdf5 PkgConfig::libdeflate PkgConfig::libutf8proc)
