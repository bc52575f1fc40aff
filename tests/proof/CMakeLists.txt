isqs_test(proof isqs_proof isqs_formats)
