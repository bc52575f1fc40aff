isqs_test(engine isqs_actions isqs_formats)
