isqs_library(proof isqs_actions ${CMAKE_DL_LIBS})
