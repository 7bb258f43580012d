swellgrid_test(trace_test LIBRARIES core_trace PkgConfig::hdf5 PkgConfig::zlib)
