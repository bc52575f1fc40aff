set(ISQS_SANITIZE "" CACHE STRING "Clang's sanitizers to build with, such as address,undefined or thread")
if(ISQS_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only")
  # Warnings are the business of the ordinary build and of the linter.
  add_compile_options(-fsanitize=${ISQS_SANITIZE} -fno-sanitize-recover=all -w)
  add_link_options(-fsanitize=${ISQS_SANITIZE})
endif()
