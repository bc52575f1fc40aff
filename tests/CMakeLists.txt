add_library(isqs_test_main STATIC main.cpp)
target_include_directories(isqs_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME viewer COMMAND ${NPM} --prefix ${PROJECT_SOURCE_DIR}/web-viewer test)
set_tests_properties(viewer PROPERTIES ENVIRONMENT ISQS_BINARY=${CMAKE_BINARY_DIR}/isqs TIMEOUT 1200 COST 1000)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
