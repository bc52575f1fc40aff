find_path(KLU_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(KLU_LIBRARY klu REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)

isqs_library(solver isqs_kernels ${KLU_LIBRARY} ${AMD_LIBRARY})
target_include_directories(isqs_solver SYSTEM PRIVATE ${KLU_INCLUDE_DIR})
# Quads are returned only by functions that are always inlined.
set_source_files_properties(radau.cpp scales.cpp stage_lu.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-trapping-math;-Wno-psabi")
