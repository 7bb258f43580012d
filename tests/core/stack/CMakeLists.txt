swellgrid_library(test_image_files
  SOURCES image_files.cc
  PUBLIC test_support PkgConfig::libtiff-4
  PRIVATE PkgConfig::libturbojpeg PkgConfig::zlib)
target_compile_options(test_image_files PRIVATE -O1)

swellgrid_test(stack_test LIBRARIES core_stack test_image_files test_project_draft)
