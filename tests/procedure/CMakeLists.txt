isqs_test(procedure isqs_procedure)
