# The helper program and its shims lie in the folder photic/ beside the library, wherever that is.
set(folder "${PROJECT_BINARY_DIR}/host/photic")
target_sources(photic_core PRIVATE channel.c helper.c)
target_compile_definitions(photic_core PRIVATE PHOTIC_HELPER_FROM_LIBRARY="photic/photic-helper")

include(../optional_library.cmake)
photic_optional_library(photic_core ASSIMP assimp/cimport.h assimp)
photic_optional_library(photic_core MESHOPT meshoptimizer.h meshoptimizer)
photic_optional_library(photic_core OIDN OpenImageDenoise/oidn.h OpenImageDenoise)
photic_optional_library(photic_core DRACO draco/compression/decode.h draco)
photic_optional_library(photic_core TIFF tiffio.h tiff)

# The sanitizers reserve terabytes, which a limit on memory forbids.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
include_directories(.. ../include)

file(GLOB sources CONFIGURE_DEPENDS program/*.c)
add_executable(photic_helper ${sources} channel.c
  ../base/error.c ../base/library.c ../base/memory.c ../base/vector.c)
target_link_libraries(photic_helper PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
target_compile_definitions(photic_helper PRIVATE
  $<TARGET_PROPERTY:photic_core,INTERFACE_COMPILE_DEFINITIONS>)
target_compile_options(photic_helper PRIVATE
  $<TARGET_PROPERTY:photic_core,INTERFACE_COMPILE_OPTIONS>)
set_target_properties(photic_helper PROPERTIES
  OUTPUT_NAME photic-helper RUNTIME_OUTPUT_DIRECTORY "${folder}")
add_dependencies(photic photic_helper)

include(GNUInstallDirs)
install(TARGETS photic_helper DESTINATION "${CMAKE_INSTALL_LIBDIR}/photic")

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  message(STATUS "Building without Draco and EXR's DWA: no C++ compiler found")
  set(PHOTIC_DRACO_LIBRARY "" CACHE INTERNAL "")
  return()
endif()
enable_language(CXX)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Builds program/<name>_shim.cpp, and defines PHOTIC_<NAME>_SHIM as what to give dlopen.
function(photic_shim name headers libraries)
  add_library(${name}_shim MODULE program/${name}_shim.cpp)
  target_include_directories(${name}_shim SYSTEM PRIVATE ${headers})
  target_link_libraries(${name}_shim PRIVATE ${libraries})
  set_target_properties(${name}_shim PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${folder}" INSTALL_RPATH_USE_LINK_PATH ON)
  string(TOUPPER ${name} macro)
  target_compile_definitions(photic_core PUBLIC "PHOTIC_${macro}_SHIM=\"${name}_shim.so\"")
  add_dependencies(photic_helper ${name}_shim)
  install(TARGETS ${name}_shim DESTINATION "${CMAKE_INSTALL_LIBDIR}/photic")
endfunction()

if(PHOTIC_DRACO_LIBRARY)
  photic_shim(draco "${DRACO_INCLUDE_DIR}" "${DRACO_LIBRARY}")
endif()
if(OPENEXR_FOUND)
  photic_shim(exr "${OPENEXR_INCLUDE_DIRS}" "${OPENEXR_LINK_LIBRARIES}")
endif()
