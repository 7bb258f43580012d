swellgrid_library(test_support
  SOURCES scratch.cc
  PUBLIC core_base GTest::gmock)
