isqs_library(english isqs_actions)
