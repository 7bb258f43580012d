swellgrid_test(service_test
  SOURCES access_file_test.cc confined_file_system_test.cc
  LIBRARIES core_service)
