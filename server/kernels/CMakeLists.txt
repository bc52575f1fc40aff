isqs_library(kernels)
set_source_files_properties(routine.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-funroll-loops")
