# stb is compiled in from its headers. Of OpenEXR only the C core is linked: the C++ libraries
# would slow every start of the program.
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
find_library(OPENEXR_CORE_LIBRARY OpenEXRCore HINTS ${OPENEXR_LIBRARY_DIRS} REQUIRED)
target_include_directories(photic_core SYSTEM PRIVATE "${STB_INCLUDE_DIR}" ${OPENEXR_INCLUDE_DIRS})
target_link_libraries(photic_core PUBLIC PkgConfig::DEFLATE "${OPENEXR_CORE_LIBRARY}")
