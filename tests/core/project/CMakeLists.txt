swellgrid_test(project_test
  SOURCES formats_test.cc project_test.cc project_writer_test.cc
  LIBRARIES test_project_draft rapidcheck PkgConfig::zlib)
