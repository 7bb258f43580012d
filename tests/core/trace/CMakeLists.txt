swellgrid_test(trace_test SOURCES trace_test.cc LIBRARIES core_trace PkgConfig::hdf5)
