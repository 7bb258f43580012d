swellgrid_library(test_hdf5_writer SOURCES hdf5_writer.h PUBLIC PkgConfig::hdf5)
set_target_properties(test_hdf5_writer PROPERTIES LINKER_LANGUAGE CXX)

swellgrid_test(trace_test SOURCES hdf5_file_test.cc trace_test.cc LIBRARIES core_trace PkgConfig::zlib test_hdf5_writer)
