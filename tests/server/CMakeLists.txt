isqs_test(server isqs_client isqs_proto)
target_compile_definitions(test_server PRIVATE ISQS_FILL_TANK="$<TARGET_FILE:fill_tank>")
# These wait for a server nearly all the time, and take far longer to optimise than to run.
target_compile_options(test_server PRIVATE -O0)
add_dependencies(test_server isqs fill_tank)
set_tests_properties(server PROPERTIES TIMEOUT 600)
