swellgrid_test(formats_test LIBRARIES core_formats test_image_files PkgConfig::hdf5 PkgConfig::zlib)
target_compile_definitions(formats_test PRIVATE SWELLGRID_FIJI_FILES="${CMAKE_CURRENT_SOURCE_DIR}/fiji")
