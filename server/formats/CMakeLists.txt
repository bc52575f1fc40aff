find_package(nlohmann_json REQUIRED)

isqs_library(formats isqs_cognition PRIVATE nlohmann_json::nlohmann_json)

file(GLOB_RECURSE bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/domains/*.isq ${PROJECT_SOURCE_DIR}/scenarios/*.isq)
# The list is a dependency too, so that a file that is deleted leaves the bundle.
file(CONFIGURE OUTPUT bundle.list CONTENT "${bundled}")
add_custom_command(
  OUTPUT bundle.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=bundle.cpp -P ${PROJECT_SOURCE_DIR}/cmake/bundle.cmake
  DEPENDS ${bundled} ${CMAKE_CURRENT_BINARY_DIR}/bundle.list ${PROJECT_SOURCE_DIR}/cmake/bundle.cmake
  COMMENT "Bundling domains and scenarios")
target_sources(isqs_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bundle.cpp)
