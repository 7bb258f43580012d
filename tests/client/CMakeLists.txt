swellgrid_test(client_terminal_test
  SOURCES terminal_test.cc
  LIBRARIES client_terminal)

swellgrid_test(coordinator_settings_test
  SOURCES coordinator_settings_test.cc
  LIBRARIES client)
