isqs_test(solver isqs_solver)
