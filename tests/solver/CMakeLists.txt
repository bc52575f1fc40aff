isqs_test(solver isqs_solver)
target_compile_options(test_solver PRIVATE -Wno-psabi)
