# Writes OUTPUT: the notices of the libraries in the program, taken from their packages' own files.
# The packages are those that ROOT/cmake/packages.sh names and those that own the ARCHIVES. VIEWER has the viewer's.

function(write_notices)
  execute_process(COMMAND bash -c [[source "$0" && printf '%s;' "${build_packages[@]}"]] ${ROOT}/cmake/packages.sh
    OUTPUT_VARIABLE packages COMMAND_ERROR_IS_FATAL ANY)
  list(FILTER packages INCLUDE REGEX "-dev$|^libz3")
  list(REMOVE_ITEM packages doctest-dev dpkg-dev)
  execute_process(COMMAND dpkg-query --search ${ARCHIVES} OUTPUT_VARIABLE found ERROR_QUIET)
  string(REGEX MATCHALL "[a-z0-9.+-]+-dev" owners "${found}")
  list(APPEND packages ${owners})
  list(REMOVE_DUPLICATES packages)
  list(SORT packages)

  string(REPEAT "=" 80 rule)
  set(text "isqs is under the Apache License 2.0: see LICENSE. It is built with the libraries below.

KLU and BTF, of SuiteSparse, are under the GNU LGPL 2.1 or later. They are not part of the program: it loads the
system's shared libraries, which may be replaced by changed ones. Eigen is under the MPL 2.0, and is used unchanged.
Z3 is under the MIT licence, and is loaded from the system when a proof needs it.
The source of each library is that of its Debian package, at https://sources.debian.org/ or from `apt-get source`.
")
  set(missing)
  foreach(package ${packages})
    set(notice "See this package's own licence.\n")
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(READ /usr/share/doc/${package}/copyright notice)
    else()
      list(APPEND missing ${package})
    endif()
    execute_process(COMMAND dpkg-query --show [[--showformat=${Version}]] ${package} OUTPUT_VARIABLE version ERROR_QUIET)
    string(APPEND text "\n${rule}\n${package} ${version}\n\n${notice}")
  endforeach()
  if(missing)
    message(WARNING "This system has no notices for ${missing}. Add them to NOTICES before you pass the program on.")
  endif()

  # Debian's notices point to these, and do not repeat them.
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" licences "${text}")
  list(REMOVE_DUPLICATES licences)
  foreach(licence ${licences})
    if(EXISTS ${licence})
      file(READ ${licence} terms)
      string(APPEND text "\n${rule}\n${licence}\n\n${terms}")
    endif()
  endforeach()

  file(READ ${VIEWER} viewer)
  file(WRITE ${OUTPUT} "${text}\n${rule}\n${viewer}")
endfunction()

write_notices()
