# What is installed, and the Debian package. Every path is relative, so an installed tree can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/photic")
set(pkgconfig_folder "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
foreach(command IN ITEMS photic_cli photic_mpi)
  if(TARGET ${command})
    set_target_properties(${command} PROPERTIES
      INSTALL_RPATH "$ORIGIN/${bin_to_lib}" INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${command})
  endif()
endforeach()

set_target_properties(photic PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  # A wheel holds no links, so the library's one file bears its soname.
  set_target_properties(photic PROPERTIES VERSION ${soversion})
  install(TARGETS photic LIBRARY NAMELINK_SKIP)
  return()
endif()
install(TARGETS photic EXPORT photic INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES ../include/photic.h TYPE INCLUDE)

install(EXPORT photic NAMESPACE photic:: FILE photic-config.cmake DESTINATION "${cmake_folder}")
# Source written for an earlier minor version still compiles.
write_basic_package_version_file(photic-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/photic-config-version.cmake"
        DESTINATION "${cmake_folder}")

file(RELATIVE_PATH pkgconfig_to_include
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(photic.pc.in photic.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/photic.pc" DESTINATION "${pkgconfig_folder}")

install(FILES "${PROJECT_BINARY_DIR}/photic.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${PROJECT_BINARY_DIR}/photic.bash" RENAME photic
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/scenes" DESTINATION "${CMAKE_INSTALL_DATADIR}/photic")
install(FILES "${PROJECT_SOURCE_DIR}/CHANGELOG.md" TYPE DOC)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" RENAME copyright TYPE DOC)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The photic authors")
set(CPACK_PACKAGE_DESCRIPTION "photic renders scene files, meshes, point clouds and molecules on GPUs and CPUs.
This package holds the command, the C library and its development files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake")
set(CPACK_PHOTIC_LIBRARY_FOLDER "${CMAKE_INSTALL_LIBDIR}")
set(CPACK_PHOTIC_LOADED_LIBRARIES "")
foreach(name IN ITEMS ASSIMP DRACO MESHOPT TIFF WEBP SDL2 OIDN ZIP)
  if(PHOTIC_${name}_LIBRARY)
    list(APPEND CPACK_PHOTIC_LOADED_LIBRARIES "${${name}_LIBRARY}")
  endif()
endforeach()
include(CPack)
