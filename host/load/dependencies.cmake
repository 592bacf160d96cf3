
include("${CMAKE_CURRENT_LIST_DIR}/../optional_library.cmake")

pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
target_link_libraries(photic_core PUBLIC PkgConfig::YAJL)

pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
target_link_libraries(photic_core PUBLIC PkgConfig::EXPAT)
# Loaded at run time like the optional libraries, but always needed to build.
pkg_check_modules(LIBZIP REQUIRED libzip)
set(PHOTIC_ZIP ON)
photic_optional_library(photic_core ZIP zip.h zip)

# The built-in scenes, and their names for load.c.
set(scene_folder "${PROJECT_SOURCE_DIR}/scenes")
file(GLOB verify_scenes CONFIGURE_DEPENDS RELATIVE "${scene_folder}" "${scene_folder}/verify/*.json")
set(builtin_scenes cornell.json cornell-path.json sphere.json ${verify_scenes})
list(TRANSFORM builtin_scenes REPLACE "^(.*)\\.json$" "\"\\1\"" OUTPUT_VARIABLE builtin_names)
list(JOIN builtin_names "," builtin_names)
set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/load.c" PROPERTIES
                            COMPILE_DEFINITIONS "PHOTIC_BUILTIN_NAMES=${builtin_names}")
list(TRANSFORM builtin_scenes PREPEND "${scene_folder}/")
photic_embed(builtin_scenes "${scene_folder}" ${builtin_scenes})
