# stb is compiled in from its headers.
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
target_include_directories(photic_core SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
target_link_libraries(photic_core PUBLIC PkgConfig::DEFLATE PkgConfig::PNG PkgConfig::JPEG)

include("${CMAKE_CURRENT_LIST_DIR}/../optional_library.cmake")
photic_optional_library(photic_core WEBP webp/decode.h webp)

# Lets the compiler unroll and vectorise their loops over pixels.
set_source_files_properties(image/stb_write.c image/tonemap.c PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# stb's JPEG code shifts bits out of a signed int, which GCC and Clang both define.
set_property(SOURCE checkpoint/old_jpeg.c image/stb_read.c image/stb_write.c APPEND PROPERTY
  COMPILE_OPTIONS -fno-sanitize=shift-base)

# Of OpenEXR only the C core is linked: the C++ libraries would slow every start of the program.
# It came with version 3.1, which Ubuntu 22.04 lacks.
pkg_check_modules(OPENEXR OpenEXR>=3.1)
if(OPENEXR_FOUND)
  find_library(OPENEXR_CORE_LIBRARY OpenEXRCore HINTS ${OPENEXR_LIBRARY_DIRS} REQUIRED)
  target_include_directories(photic_core SYSTEM PRIVATE ${OPENEXR_INCLUDE_DIRS})
  target_link_libraries(photic_core PUBLIC "${OPENEXR_CORE_LIBRARY}")
  target_compile_definitions(photic_core PUBLIC PHOTIC_HAS_EXR)
else()
  message(STATUS "Building without .exr files: OpenEXR 3.1 not found")
  set_source_files_properties(image/exr_layer.c image/exr_read.c image/exr_write.c
                              PROPERTIES HEADER_FILE_ONLY ON)
endif()
