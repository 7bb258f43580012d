swellgrid_library(core_trace
  PUBLIC core_formats
  PRIVATE PkgConfig::hdf5)
