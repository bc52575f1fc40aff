isqs_library(actions isqs_monitor)
