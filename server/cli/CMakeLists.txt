# The commands that need neither a server nor a database.
add_library(isqs_commands STATIC
  ask.cpp check.cpp exit_status.cpp import.cpp interruption.cpp lookout.cpp make_world.cpp notices.cpp output.cpp
  playback.cpp progress.cpp run.cpp trace.cpp)
target_link_libraries(isqs_commands PUBLIC isqs_formats)
