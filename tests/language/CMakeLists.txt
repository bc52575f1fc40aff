isqs_test(language isqs_language)
