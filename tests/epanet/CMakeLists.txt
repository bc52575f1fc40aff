isqs_test(epanet isqs_actions isqs_formats)
