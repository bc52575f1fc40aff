find_package(OpenSSL 3 REQUIRED)

isqs_library(net isqs_environment isqs_proto gRPC::grpc++_reflection PRIVATE OpenSSL::SSL)
# Beast takes twice as long to optimise fully, and only moves bytes.
set_source_files_properties(gateway.cpp transport.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(vitals.cpp PROPERTIES COMPILE_DEFINITIONS ISQS_VERSION="${PROJECT_VERSION}")

set(viewer ${PROJECT_SOURCE_DIR}/web-viewer)
find_program(NPM npm REQUIRED)
add_custom_command(
  OUTPUT ${viewer}/node_modules/.package-lock.json
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  WORKING_DIRECTORY ${viewer}
  DEPENDS ${viewer}/package-lock.json
  COMMENT "Installing the viewer's packages")

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${viewer}/src/* ${viewer}/scripts/* ${PROJECT_SOURCE_DIR}/proto/*.proto)
list(FILTER viewer_sources EXCLUDE REGEX "_pb\\.ts$")
set(built ${CMAKE_CURRENT_BINARY_DIR}/viewer)
add_custom_command(
  OUTPUT viewer_files.cpp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${built}
  COMMAND ${NPM} --prefix ${viewer} run --silent build -- ${built}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${built} -DOUTPUT=viewer_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed_viewer.cmake
  DEPENDS ${viewer_sources} ${viewer}/node_modules/.package-lock.json ${PROJECT_SOURCE_DIR}/cmake/embed_viewer.cmake
  COMMENT "Building the viewer")
target_sources(isqs_net PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/viewer_files.cpp)
