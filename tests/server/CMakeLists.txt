isqs_test(server isqs_client isqs_proto)
target_compile_definitions(test_server PRIVATE ISQS_FILL_TANK="$<TARGET_FILE:fill_tank>")
add_dependencies(test_server isqs fill_tank)
set_tests_properties(server PROPERTIES TIMEOUT ${test_seconds})
