# The commands that need neither a server nor a database.
add_library(isqs_commands STATIC
  check.cpp exit_status.cpp import.cpp interruption.cpp lookout.cpp make_world.cpp notices.cpp output.cpp
  playback.cpp progress.cpp run.cpp script_options.cpp status_line.cpp trace.cpp)
target_link_libraries(isqs_commands PUBLIC isqs_formats isqs_verify)

find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

add_executable(isqs
  ask.cpp backup.cpp conversation.cpp debrief.cpp describe.cpp draw.cpp export.cpp heap.cpp line_editor.cpp
  local_shell.cpp log.cpp main.cpp manual.cpp mcp.cpp procedure.cpp protection.cpp record_store.cpp remote_calls.cpp
  remote_shell.cpp replay.cpp serve.cpp serve_settings.cpp sessions.cpp settings.cpp shell.cpp stored.cpp token.cpp
  tool_use.cpp tools.cpp tune.cpp verify.cpp vocabulary.cpp)
target_link_libraries(isqs PRIVATE isqs_commands isqs_tune isqs_store isqs_net isqs_client CLI11::CLI11
  PkgConfig::libedit)
target_include_directories(isqs SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
# Parsing arguments takes no time, and optimising it takes long.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS ISQS_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O1)
