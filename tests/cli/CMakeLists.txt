find_package(nlohmann_json REQUIRED)

isqs_test(cli nlohmann_json::nlohmann_json)
add_dependencies(test_cli isqs)
