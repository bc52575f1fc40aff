isqs_library(schematic isqs_actions)
