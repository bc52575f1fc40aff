isqs_library(monitor isqs_world)
