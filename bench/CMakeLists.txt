add_executable(bench_fork EXCLUDE_FROM_ALL fork.cpp)
target_link_libraries(bench_fork PRIVATE isqs_cognition isqs_formats)

add_executable(bench_load EXCLUDE_FROM_ALL load/link.cpp load/main.cpp)
target_link_libraries(bench_load PRIVATE isqs_options isqs_messages)
