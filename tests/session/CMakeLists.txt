isqs_test(session isqs_session)
target_compile_options(test_session PRIVATE -O0)
