isqs_library(world isqs_language isqs_solver)
file(GLOB unison CONFIGURE_DEPENDS unison/*.cpp)
target_sources(isqs_world PRIVATE ${unison})
