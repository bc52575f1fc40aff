cmake_minimum_required(VERSION 3.25)
project(isqs VERSION 0.1.0 LANGUAGES C CXX)

# Within another project, there is only the SDK.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(client-sdk/cpp)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
include(cmake/sanitizers.cmake)

find_program(CCACHE ccache)
if(CCACHE)
  # With paths made relative, a checkout in another folder finds the same entries.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

find_package(fmt REQUIRED)

# Fused multiply-adds would make results depend on how a loop happens to be vectorised.
add_library(isqs_options INTERFACE)
target_compile_options(isqs_options INTERFACE
  -Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
target_include_directories(isqs_options INTERFACE ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(isqs_options INTERFACE fmt::fmt)

# Makes the current folder the library isqs_NAME, linked to the libraries that follow.
function(isqs_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(isqs_${name} STATIC ${sources})
  target_link_libraries(isqs_${name} PUBLIC isqs_options ${ARGN})
endfunction()

# Makes the current folder the test program test_NAME, linked to the libraries that follow.
function(isqs_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE isqs_options isqs_test_main ${ARGN})
  target_compile_definitions(test_${name} PRIVATE
    ISQS_BINARY="${CMAKE_BINARY_DIR}/isqs" ISQS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # A test spends its time in the libraries or in waiting, and takes far longer to optimise than to run.
  target_compile_options(test_${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

enable_testing()

# Each folder uses only those before it.
foreach(folder
    server/language server/kernels server/solver server/world server/monitor server/actions server/proof server/english
    server/cognition server/verify server/tune server/formats server/schematic server/procedure server/store
    server/debrief proto server/session server/environment server/net client-sdk/cpp server/cli bench tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/unity.cmake)
compile_all_in_batches(${PROJECT_SOURCE_DIR})

include(cmake/install.cmake)
