swellgrid_library(test_support
  SOURCES scratch.cc
  PUBLIC core_base GTest::gmock)

swellgrid_library(test_project_draft
  SOURCES project_draft.cc
  PUBLIC core_project test_support)

swellgrid_library(test_export_tree
  SOURCES export_tree.cc
  PUBLIC test_support)
