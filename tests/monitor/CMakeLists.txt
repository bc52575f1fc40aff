isqs_test(monitor isqs_actions isqs_formats)
