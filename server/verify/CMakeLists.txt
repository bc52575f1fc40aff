isqs_library(verify isqs_cognition isqs_proof)
