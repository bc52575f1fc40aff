isqs_test(domains isqs_actions isqs_formats)
