isqs_test(session isqs_session)
