# photic_command is all of the command but main, so that the MPI front end can share it. It links
# the shared library, which exports nothing but photic.h.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(photic_command OBJECT ${sources})
target_link_libraries(photic_command PUBLIC photic PkgConfig::JANSSON Threads::Threads m)
target_include_directories(photic_command PUBLIC ..)

add_executable(photic_cli main.c)
target_link_libraries(photic_cli PRIVATE photic_command)
set_target_properties(photic_cli PROPERTIES OUTPUT_NAME photic)

add_executable(photic_manual manual/generate.c option_table.c)
target_include_directories(photic_manual PRIVATE ../include)
set_target_properties(photic_manual PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(manuals "${PROJECT_BINARY_DIR}/photic.1" "${PROJECT_BINARY_DIR}/photic.bash")
add_custom_command(OUTPUT ${manuals} COMMAND photic_manual ${manuals} DEPENDS photic_manual VERBATIM)
add_custom_target(photic_manuals DEPENDS ${manuals})
add_dependencies(photic_cli photic_manuals)
