swellgrid_test(science_test
  SOURCES *.cc
  LIBRARIES worker)
