find_package(asmjit REQUIRED)

isqs_library(kernels PRIVATE asmjit::asmjit)
set_source_files_properties(interpret.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
