swellgrid_test(project_test LIBRARIES test_project_draft rapidcheck PkgConfig::zlib)
