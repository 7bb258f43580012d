# Gives `target` its sources. Those of one folder are compiled as one unit: reading the headers is most of a file's
# compile time, so this makes the build and clang-tidy several times faster. It follows that a name in an anonymous
# namespace must be unique within its folder.
#
#   SOURCES  files, patterns or folders; by default, every .cc file in and below this folder
#   ALONE    files or patterns to compile by themselves: those that have flags of their own, that include a slow
#            library, or that Highway includes again
function(swellgrid_sources target)
  cmake_parse_arguments(ARG "" "" "SOURCES;ALONE" ${ARGN})
  if(NOT ARG_SOURCES)
    set(ARG_SOURCES *.cc)
  endif()
  list(TRANSFORM ARG_SOURCES APPEND /*.cc REGEX "^[^.]+$")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARG_SOURCES})
  if(ARG_ALONE)
    file(GLOB alone CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARG_ALONE})
    list(REMOVE_ITEM sources ${alone})
    list(TRANSFORM alone PREPEND ${PROJECT_SOURCE_DIR}/)
    target_sources(${target} PRIVATE ${alone})
  endif()

  list(TRANSFORM sources REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES folders)
  foreach(folder ${folders})
    set(lines ${sources})
    list(FILTER lines INCLUDE REGEX "^${folder}/[^/]+$")
    list(TRANSFORM lines REPLACE ".+" "#include \"\\0\"  // NOLINT(bugprone-suspicious-include)\n")
    string(JOIN "" lines ${lines})
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${target}_units/${folder}.cc)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${lines}")
    target_sources(${target} PRIVATE ${unit})
  endforeach()

  # The include root holds only a link to this folder, and a target inherits those of its dependencies. So an include
  # that points up the layers does not compile.
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A folder's library. SOURCES and ALONE are as above; PUBLIC and PRIVATE are what it links.
function(swellgrid_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;ALONE;PUBLIC;PRIVATE" ${ARGN})
  add_library(${name} STATIC)
  swellgrid_sources(${name} SOURCES ${ARG_SOURCES} ALONE ${ARG_ALONE})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# A GoogleTest program, at build/tests/<name>, by default of every *_test.cc in and below this folder. Tests are not
# optimised, which halves their build time.
function(swellgrid_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT ARG_SOURCES)
    set(ARG_SOURCES *_test.cc)
  endif()
  add_executable(${name})
  swellgrid_sources(${name} SOURCES ${ARG_SOURCES})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE test_support GTest::gmock_main ${ARG_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()
