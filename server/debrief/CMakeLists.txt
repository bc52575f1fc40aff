find_package(Boost 1.74 REQUIRED)
find_package(nlohmann_json REQUIRED)

isqs_library(debrief isqs_store isqs_schematic PRIVATE Boost::headers nlohmann_json::nlohmann_json)
