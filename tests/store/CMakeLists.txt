find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

isqs_test(store isqs_store SQLite::SQLite3 Threads::Threads)
