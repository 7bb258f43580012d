swellgrid_test(export_files_test
  SOURCES event_files_test.cc image_file_test.cc metadata_sheet_test.cc names_and_tables_test.cc staged_folder_test.cc
  LIBRARIES core_export core_stack test_image_files test_project_draft PkgConfig::libtiff-4 TBB::tbb)
