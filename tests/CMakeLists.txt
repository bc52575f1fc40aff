add_library(isqs_test_main STATIC main.cpp)
target_include_directories(isqs_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
