include("${CMAKE_CURRENT_LIST_DIR}/../optional_library.cmake")
photic_optional_library(photic_core OIDN OpenImageDenoise/oidn.h OpenImageDenoise)

# A conda prefix brings a C++ runtime of its own, and the library may need that one.
get_filename_component(oidn_folder "${PHOTIC_OIDN_LIBRARY}" DIRECTORY)
if(oidn_folder AND EXISTS "${oidn_folder}/libstdc++.so.6")
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libstdc++.so.6
                  OUTPUT_VARIABLE system_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  get_filename_component(system_runtime "${system_runtime}" REALPATH)
  get_filename_component(own_runtime "${oidn_folder}/libstdc++.so.6" REALPATH)
  string(REGEX MATCH "6[0-9.]*$" system_version "${system_runtime}")
  string(REGEX MATCH "6[0-9.]*$" own_version "${own_runtime}")
  if(own_version VERSION_GREATER system_version)
    set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/denoise.c" PROPERTIES
      COMPILE_DEFINITIONS "PHOTIC_OIDN_RUNTIME=\"${oidn_folder}/libstdc++.so.6\"")
  endif()
endif()
