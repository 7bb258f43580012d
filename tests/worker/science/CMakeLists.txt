swellgrid_test(science_test
  SOURCES science_test.cc
  LIBRARIES worker)
