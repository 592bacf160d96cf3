
include("${CMAKE_CURRENT_LIST_DIR}/../optional_library.cmake")
photic_optional_library(photic_core ASSIMP assimp/cimport.h assimp)
photic_optional_library(photic_core MESHOPT meshoptimizer.h meshoptimizer)

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(photic_core PUBLIC PkgConfig::JANSSON)
