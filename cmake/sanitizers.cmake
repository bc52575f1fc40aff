set(ISQS_SANITIZE "" CACHE STRING "Clang's sanitizers to build with: address,undefined or thread")
if(NOT ISQS_SANITIZE)
  return()
endif()

# Checked code takes very long to optimise, so only the folders that tests spend their time in are.
set(CMAKE_CXX_FLAGS_RELEASE "-gline-tables-only")
set(busy_libraries isqs_language isqs_kernels isqs_solver isqs_world isqs_english)
string(REPLACE ";" "$<SEMICOLON>" busy_libraries "${busy_libraries}")
# Warnings are the business of the ordinary build and of the linter.
add_compile_options(-fsanitize=${ISQS_SANITIZE} -fno-sanitize-recover=all -w
  "$<$<IN_LIST:$<TARGET_PROPERTY:NAME>,${busy_libraries}>:-O1>")
add_link_options(-fsanitize=${ISQS_SANITIZE})
if(ISQS_SANITIZE MATCHES thread)
  # The static runtime's `operator new` cannot be replaced, as the memory meter must.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.tsan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime)
  cmake_path(GET runtime PARENT_PATH runtimes)
  add_link_options(-shared-libsan -Wl,-rpath,${runtimes})
endif()
if(ISQS_SANITIZE MATCHES undefined)
  # This check looks for a mark before each function that is called, which the kernels' machine code does not have.
  add_compile_options("$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,isqs_kernels>:-fno-sanitize=function>")
endif()
