pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# The library with its internal functions visible, and the helpers that tests share.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(photic_testing STATIC ${support})
target_link_libraries(photic_testing PUBLIC photic_core PkgConfig::CMOCKA)
target_include_directories(photic_testing PUBLIC .)
target_compile_definitions(photic_testing PUBLIC PHOTIC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Each test_*.c is one cmocka program.
file(GLOB programs CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS programs)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE photic_testing)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND ${name})
endforeach()
