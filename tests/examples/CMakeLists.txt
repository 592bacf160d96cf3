# The programs of docs/examples, built as a user would: from photic.h and the shared library.
foreach(name render_arrays lidar)
  add_executable(${name} "${PROJECT_SOURCE_DIR}/docs/examples/${name}.c")
  target_link_libraries(${name} PRIVATE photic m)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
endforeach()
