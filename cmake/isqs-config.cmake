# What `find_package(isqs)` reads. It defines isqs::client, the C++ SDK.

include(CMakeFindDependencyMacro)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/isqs-targets.cmake)
