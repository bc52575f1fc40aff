isqs_library(language)
