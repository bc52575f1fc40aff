isqs_test(english isqs_english isqs_formats)
