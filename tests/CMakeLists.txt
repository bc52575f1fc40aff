# How long a suite that talks to servers may take. A checked build is several times slower.
set(test_seconds 1200)
if(ISQS_SANITIZE)
  set(test_seconds 7200)
endif()

add_library(isqs_test_main STATIC main.cpp)
target_include_directories(isqs_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME viewer COMMAND ${NPM} --prefix ${PROJECT_SOURCE_DIR}/web-viewer test)
set_tests_properties(viewer PROPERTIES ENVIRONMENT ISQS_BINARY=${CMAKE_BINARY_DIR}/isqs TIMEOUT ${test_seconds} COST 1000)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
