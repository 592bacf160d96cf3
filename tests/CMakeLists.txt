pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's Python is the one that sees the distribution's NumPy, OpenImageIO and pytest.
find_program(PHOTIC_PYTHON python3 HINTS /usr/bin REQUIRED)
set(PHOTIC_TEST_CACHE "${PROJECT_BINARY_DIR}/cache" CACHE PATH "Where the tests cache kernels")

# The library with its internal functions visible, and the helpers that tests share.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(photic_testing STATIC ${support})
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(photic_testing PUBLIC photic_core PkgConfig::CMOCKA PkgConfig::JANSSON)
target_include_directories(photic_testing PUBLIC .)
target_compile_definitions(photic_testing PUBLIC PHOTIC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_definitions(photic_testing PRIVATE PHOTIC_HELPER="$<TARGET_FILE:photic_helper>")
add_dependencies(photic_testing photic_helper)

# Adds a test that shares the suite's kernel cache and leaves the user's alone.
function(photic_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment
    "PHOTIC_BUILD=${PROJECT_BINARY_DIR}"
    "XDG_CACHE_HOME=${PHOTIC_TEST_CACHE}"
    "POCL_WORK_GROUP_SPECIALIZATION=0" # as the command sets it: one compile a kernel, not two
    "PYTHONDONTWRITEBYTECODE=1"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    "LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.txt:print_suppressions=0")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" TIMEOUT 1200 SKIP_RETURN_CODE 77)
endfunction()

# Each test_*.c is one cmocka program, but in a folder that has a CMakeLists.txt of its own.
file(GLOB programs CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS programs)
  get_filename_component(folder "${source}" DIRECTORY)
  if(EXISTS "${folder}/CMakeLists.txt")
    continue()
  endif()
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE photic_testing)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  photic_add_test(${name} ${name})
endforeach()

# Each test_*.py drives the built programs.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py */test_*.py)
if(PHOTIC_SANITIZE)
  # These load the library into processes that do not start with the sanitizers' runtime.
  list(FILTER scripts EXCLUDE REGEX "/test_(budgets|docs|python_.*|install|oclgrind|report)\\.py$")
endif()
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME)
  photic_add_test(${name} "${PHOTIC_PYTHON}" -m pytest "${script}")
endforeach()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  get_filename_component(folder "${list_file}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
