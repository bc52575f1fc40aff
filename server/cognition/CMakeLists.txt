isqs_library(cognition isqs_actions)
