# The Python package. pip builds it through pyproject.toml. For the tests, the same package is put
# together in python/ of the build folder.
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  set(python "${Python_EXECUTABLE}")
elseif(PHOTIC_TESTS)
  set(python "${PHOTIC_PYTHON}")
  execute_process(COMMAND "${python}" -c "import cffi" RESULT_VARIABLE lacks_cffi ERROR_QUIET)
endif()
if(NOT python OR lacks_cffi)
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/photic")
set(header "${PROJECT_SOURCE_DIR}/host/include/photic.h")
file(MAKE_DIRECTORY "${package}")
add_custom_command(OUTPUT "${package}/_binding.py"
  COMMAND "${python}" "${CMAKE_CURRENT_SOURCE_DIR}/generate_binding.py" "${header}"
          "$<TARGET_SONAME_FILE_NAME:photic>" "${package}/_binding.py"
  DEPENDS generate_binding.py "${header}" VERBATIM)
add_custom_target(photic_python ALL DEPENDS "${package}/_binding.py" photic)

if(SKBUILD)
  install(FILES "${package}/_binding.py" DESTINATION photic)
  install(FILES _photic_command.py DESTINATION .)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/photic" photic/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/photic/${module}" "${package}/${module}" SYMBOLIC)
  endforeach()
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/host" "${package}/lib" SYMBOLIC)
endif()
