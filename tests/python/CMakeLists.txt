add_test(NAME python
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python -m pytest --quiet -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT ISQS_BINARY=${CMAKE_BINARY_DIR}/isqs TIMEOUT ${test_seconds} COST 1000)
