find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

isqs_library(store isqs_formats PRIVATE SQLite::SQLite3 PkgConfig::zstd Threads::Threads)
set_source_files_properties(session_writer.cpp PROPERTIES COMPILE_DEFINITIONS ISQS_VERSION="${PROJECT_VERSION}")
