isqs_library(actions isqs_world)
