isqs_test(docs)
add_dependencies(test_docs isqs)
