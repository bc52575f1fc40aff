# What `cmake --install` installs, and the Debian package that CPack makes of it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS isqs COMPONENT server)
install(FILES deploy/isqs.service DESTINATION lib/systemd/system COMPONENT server)
install(FILES LICENSE README.md TYPE DOC COMPONENT server)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT server)
install(DIRECTORY docs TYPE DOC COMPONENT server)
install(DIRECTORY domains scenarios proto DESTINATION ${CMAKE_INSTALL_DATADIR}/isqs COMPONENT server
  FILES_MATCHING PATTERN *.isq PATTERN *.proto)

get_property(archives GLOBAL PROPERTY ISQS_ARCHIVES)
install(CODE "
  set(ROOT [[${PROJECT_SOURCE_DIR}]])
  set(ARCHIVES [[${archives}]])
  set(VIEWER [[${PROJECT_BINARY_DIR}/server/net/viewer/licences.txt]])
  set(OUTPUT [[${PROJECT_BINARY_DIR}/NOTICES]])
  include([[${CMAKE_CURRENT_LIST_DIR}/notices.cmake]])" COMPONENT server)
install(FILES ${PROJECT_BINARY_DIR}/NOTICES TYPE DOC COMPONENT server)

set(configuration ${CMAKE_INSTALL_LIBDIR}/cmake/isqs)
set_target_properties(isqs_client PROPERTIES EXPORT_NAME client)
set_target_properties(isqs_proto PROPERTIES EXPORT_NAME proto)
set_target_properties(isqs_messages PROPERTIES EXPORT_NAME messages)
install(TARGETS isqs_client isqs_proto isqs_messages EXPORT isqs-targets COMPONENT sdk
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT isqs-targets NAMESPACE isqs:: DESTINATION ${configuration} COMPONENT sdk)
install(DIRECTORY client-sdk/cpp/include/isqs ${PROJECT_BINARY_DIR}/proto/isqs TYPE INCLUDE COMPONENT sdk
  FILES_MATCHING PATTERN *.hpp PATTERN *.h)
write_basic_package_version_file(isqs-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/isqs-config.cmake ${PROJECT_BINARY_DIR}/isqs-config-version.cmake DESTINATION ${configuration}
  COMPONENT sdk)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The isqs maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulation server for maintenance training")
set(CPACK_PACKAGE_DESCRIPTION "It simulates plants that are taken apart while they run, for people in a browser
and for programs over gRPC. This package has the server, the command line and
the C++ SDK.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded only when they are needed, so the binary does not name them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, libz3-4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
# For building against the SDK.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
include(CPack)
