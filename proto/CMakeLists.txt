find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED GLOBAL)

# Loading the fifty shared libraries of gRPC would take longer than most runs do. Another project makes its own choice.
# ThreadSanitizer needs the shared ones, to tell their work from ours.
if(isqs_IS_TOP_LEVEL AND NOT ISQS_SANITIZE MATCHES thread)
  include(${PROJECT_SOURCE_DIR}/cmake/archives.cmake)
  prefer_archives("^(gRPC::|absl::|protobuf::libprotobuf$)")
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/isqs/v1)
set(protos world act procedure question answer scene schematic station simulator environment tokens)
list(TRANSFORM protos REPLACE ".+" "${generated}/\\0.pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM protos REPLACE ".+" "${generated}/\\0.pb.h" OUTPUT_VARIABLE headers)
list(TRANSFORM protos REPLACE ".+" "isqs/v1/\\0.proto")
set(served simulator environment tokens)
list(TRANSFORM served REPLACE ".+" "${generated}/\\0.grpc.pb.cc" OUTPUT_VARIABLE services)
list(TRANSFORM served REPLACE ".+" "${generated}/\\0.grpc.pb.h" OUTPUT_VARIABLE service_headers)
list(TRANSFORM served REPLACE ".+" "isqs/v1/\\0.proto")

add_custom_command(
  OUTPUT ${messages} ${headers}
  COMMAND protobuf::protoc -I . -I ${Protobuf_INCLUDE_DIRS} --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos})
add_custom_command(
  OUTPUT ${services} ${service_headers}
  COMMAND protobuf::protoc -I . -I ${Protobuf_INCLUDE_DIRS} --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${served}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos})

# The messages stand apart from the service, so that sessions can speak them with no gRPC.
add_library(isqs_messages STATIC ${messages})
target_include_directories(isqs_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(isqs_messages PUBLIC protobuf::libprotobuf)

add_library(isqs_proto STATIC ${services})
target_link_libraries(isqs_proto PUBLIC isqs_messages gRPC::grpc++)

# Generated code is large, and gains little from more.
target_compile_options(isqs_messages PRIVATE -O1)
target_compile_options(isqs_proto PRIVATE -O1)
