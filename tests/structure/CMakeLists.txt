add_test(NAME SourceStructure COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/structure_test.py)
