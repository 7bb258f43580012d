# <name>_fuzz.cc as a libFuzzer program (see `./dev fuzz`), or else as a test that replays inputs/<name>/.
function(swellgrid_fuzzer name)
  cmake_parse_arguments(ARG "" "" "LIBRARIES" ${ARGN})
  add_executable(${name}_fuzz ${name}_fuzz.cc)
  target_link_libraries(${name}_fuzz PRIVATE fuzz_target ${ARG_LIBRARIES})
  set_target_properties(${name}_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(SWELLGRID_FUZZ)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(${name}_fuzz PRIVATE -O0)
    add_test(NAME FuzzReplay.${name} COMMAND ${name}_fuzz ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name})
  endif()
endfunction()

option(SWELLGRID_FUZZ "Link the fuzz targets with libFuzzer" OFF)
# libFuzzer's own main, which is linked first, takes the place of this one.
swellgrid_library(fuzz_target SOURCES replay.cc PUBLIC core_base)

swellgrid_fuzzer(access_file LIBRARIES core_service)
swellgrid_fuzzer(metadata_sheet LIBRARIES core_export)
swellgrid_fuzzer(deflate LIBRARIES core_project PkgConfig::zlib)
swellgrid_fuzzer(image LIBRARIES core_stack PkgConfig::libdeflate)
swellgrid_fuzzer(npy LIBRARIES test_project_draft)
swellgrid_fuzzer(project LIBRARIES test_project_draft)
swellgrid_fuzzer(prompts LIBRARIES core_project)
swellgrid_fuzzer(tiff_description)
# Its one source, so that fuzzing need not build the decoders.
target_sources(tiff_description_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/core/stack/tiff_description.cc)
target_include_directories(tiff_description_fuzz PRIVATE ${PROJECT_SOURCE_DIR})
