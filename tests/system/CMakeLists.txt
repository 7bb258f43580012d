swellgrid_library(test_process
  SOURCES process.cc
  PUBLIC test_export_tree)
target_compile_definitions(test_process PRIVATE SWELLGRID_PROGRAM="$<TARGET_FILE:swellgrid>")
add_dependencies(test_process swellgrid)

swellgrid_test(run_test
  SOURCES figures_test.cc project_limits_test.cc regions_test.cc run_test.cc season_test.cc upgrade_test.cc
  LIBRARIES demo_recording PkgConfig::zlib test_memory_cap test_project_draft)
target_compile_definitions(run_test PRIVATE SWELLGRID_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released"
  SWELLGRID_FIJI_FILES="${PROJECT_SOURCE_DIR}/tests/core/formats/fiji")

swellgrid_library(test_plain_film
  SOURCES plain_film.cc
  PUBLIC test_image_files test_process)

swellgrid_test(recordings_test
  SOURCES recordings_test.cc
  LIBRARIES test_plain_film test_project_draft)

swellgrid_library(test_memory_cap
  SOURCES memory_cap.cc
  PUBLIC test_process
  PRIVATE GTest::gtest)
target_compile_definitions(test_memory_cap PRIVATE SWELLGRID_PROGRAM="$<TARGET_FILE:swellgrid>")

swellgrid_test(input_limits_test
  SOURCES input_limits_test.cc
  LIBRARIES PkgConfig::zlib PkgConfig::hdf5 test_image_files test_memory_cap test_project_draft)

add_test(NAME PythonProjects
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/python_projects_test.py $<TARGET_FILE:swellgrid>)

add_test(NAME TraceOptions COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/trace_options_test.py $<TARGET_FILE:swellgrid>)

add_test(NAME LostFrames
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/lost_frames_test.py $<TARGET_FILE:swellgrid>)

# `./dev test` puts PyNWB into build/pynwb.
add_test(NAME NwbInPyNwb COMMAND env python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/nwb_test.py $<TARGET_FILE:swellgrid>)
set_tests_properties(NwbInPyNwb PROPERTIES
  SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/build/pynwb/bin)
