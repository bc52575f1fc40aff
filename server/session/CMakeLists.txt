find_package(Boost 1.74 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

isqs_library(session isqs_debrief isqs_verify isqs_procedure isqs_english isqs_formats isqs_schematic isqs_messages
  spdlog::spdlog Boost::headers Threads::Threads)
