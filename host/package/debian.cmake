# CPack runs this on the staged files to work out what the Debian package needs. Its own use of
# dpkg-shlibdeps would force MPI on everybody and miss the libraries that are loaded at run time.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(library_folder "${prefix}/${CPACK_PHOTIC_LIBRARY_FOLDER}")
set(arguments -dDepends "-e${prefix}/bin/photic" "-e${library_folder}/libphotic.so")
if(EXISTS "${prefix}/bin/photic-mpi")
  list(APPEND arguments -dSuggests "-e${prefix}/bin/photic-mpi")
endif()

# dpkg-shlibdeps expects the layout of a source package.
set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
file(WRITE "${scratch}/debian/control" "")
file(WRITE "${scratch}/debian/shlibs.local"
     "libphotic ${CPACK_PACKAGE_VERSION_MAJOR}.${CPACK_PACKAGE_VERSION_MINOR} photic\n")
execute_process(COMMAND dpkg-shlibdeps -O -xphotic "-l${library_folder}" ${arguments}
  WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE fields ERROR_VARIABLE errors RESULT_VARIABLE failed)
if(failed OR NOT fields MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps (package dpkg-dev) failed: ${failed}\n${errors}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
if(fields MATCHES "shlibs:Suggests=([^\n]+)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "${CMAKE_MATCH_1}, mpi-default-bin")
endif()

set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
foreach(library IN LISTS CPACK_PHOTIC_LOADED_LIBRARIES)
  get_filename_component(file "${library}" REALPATH)
  execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^:]+):")
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${CMAKE_MATCH_1}")
  endif()
endforeach()

execute_process(COMMAND gzip -9n "${prefix}/share/man/man1/photic.1")
