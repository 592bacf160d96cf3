include_guard()

# Finds a library that `target` loads at run time, unless the option PHOTIC_<name> is off. When it
# is there, PHOTIC_<name>_LIBRARY is what to give dlopen, as a macro and as a cached variable: the
# soname, with its folder if the loader would not look there.
function(photic_optional_library target name header library)
  option(PHOTIC_${name} "Use lib${library} when it is found" ON)
  set(PHOTIC_${name}_LIBRARY "" CACHE INTERNAL "")
  if(NOT PHOTIC_${name})
    return()
  endif()
  find_path(${name}_INCLUDE_DIR "${header}")
  find_library(${name}_LIBRARY "${library}")
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    message(STATUS "Building without lib${library}: not found")
    return()
  endif()

  get_filename_component(file "${${name}_LIBRARY}" NAME)
  get_filename_component(folder "${${name}_LIBRARY}" DIRECTORY)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${${name}_LIBRARY}" OUTPUT_VARIABLE headers)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(file "${CMAKE_MATCH_1}")
  endif()
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    set(file "${folder}/${file}")
  endif()

  set(PHOTIC_${name}_LIBRARY "${file}" CACHE INTERNAL "")
  target_compile_definitions(${target} PUBLIC "PHOTIC_${name}_LIBRARY=\"${file}\"")
  if(NOT ${name}_INCLUDE_DIR IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
    # Searched last, so that a prefix full of other packages does not hide the system's headers.
    target_compile_options(${target} PUBLIC "SHELL:-idirafter \"${${name}_INCLUDE_DIR}\"")
  endif()
endfunction()
