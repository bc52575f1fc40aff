isqs_test(kernels isqs_kernels)
