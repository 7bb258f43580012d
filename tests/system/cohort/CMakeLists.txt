set(python python3 -B)
set(program $<TARGET_FILE:swellgrid>)

add_test(NAME ReportInChromium COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py ${program})
set_tests_properties(ReportInChromium PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

add_test(NAME Sheet.Run COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/sheet_test.py ${program} run)
add_test(NAME Sheet.Submit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../on_a_cluster.sh ${program}
  ${python} ${CMAKE_CURRENT_SOURCE_DIR}/sheet_test.py ${program} submit --wait)
add_test(NAME Sheet.Upload COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../on_a_cluster.sh ${program}
  ${python} ${CMAKE_CURRENT_SOURCE_DIR}/sheet_test.py ${program} submit --upload --wait)

add_test(NAME Tutorial COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py ${program})
