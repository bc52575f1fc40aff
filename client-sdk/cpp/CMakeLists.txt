if(NOT TARGET isqs_proto)
  add_subdirectory(../../proto proto)
endif()

add_library(isqs_client STATIC
  src/channel.cpp src/client.cpp src/outage.cpp src/presence.cpp src/server.cpp src/session.cpp src/tokens.cpp
  src/watch.cpp)
add_library(isqs::client ALIAS isqs_client)
target_include_directories(isqs_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(isqs_client PUBLIC isqs_messages PRIVATE isqs_proto)
target_compile_features(isqs_client PUBLIC cxx_std_20)
if(NOT isqs_IS_TOP_LEVEL)
  return()
endif()

target_compile_options(isqs_client PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
foreach(example fill_tank take_pipe_out)
  add_executable(${example} examples/${example}.cpp)
  target_link_libraries(${example} PRIVATE isqs::client)
  target_compile_options(${example} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
endforeach()
