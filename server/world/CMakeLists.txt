isqs_library(world isqs_language isqs_solver)
