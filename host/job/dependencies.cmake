include("${CMAKE_CURRENT_LIST_DIR}/../optional_library.cmake")
photic_optional_library(photic_core OIDN OpenImageDenoise/oidn.h OpenImageDenoise)
