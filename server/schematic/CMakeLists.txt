isqs_library(schematic isqs_formats)
