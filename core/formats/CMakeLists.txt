# File formats. They know bytes, and nothing of Swell.
swellgrid_library(core_formats
  ALONE image/samples.cc
  PUBLIC core_base
  PRIVATE
    PkgConfig::hdf5 PkgConfig::libdeflate PkgConfig::libhwy PkgConfig::libisal PkgConfig::libtiff-4
    PkgConfig::libturbojpeg PkgConfig::libzip PkgConfig::libzstd PkgConfig::pugixml PkgConfig::zlib TBB::tbb)
