# photic_core holds the library's objects. The shared library and the tests are made from them.
add_library(photic_core OBJECT)
target_include_directories(photic_core PUBLIC . include)
target_link_libraries(photic_core PUBLIC OpenMP::OpenMP_C Threads::Threads m ${CMAKE_DL_LIBS})

# Compiles files into the library as `const embedded_file symbol[]`, named by their paths in `root`.
function(photic_embed symbol root)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake")
  add_custom_command(OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${source}" "-DSYMBOL=${symbol}" "-DROOT=${root}"
            "-DFILES=${ARGN}" -P "${script}"
    DEPENDS ${ARGN} "${script}" VERBATIM)
  target_sources(photic_core PRIVATE "${source}")
endfunction()

# A layer's dependencies.cmake names the libraries and embedded files that it needs.
foreach(layer base image scene load studio bvh device film flatten launch reference checkpoint
              schedule verify)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${layer}/*.c")
  target_sources(photic_core PRIVATE ${sources})
  include("${CMAKE_CURRENT_SOURCE_DIR}/${layer}/dependencies.cmake" OPTIONAL)
endforeach()

add_library(photic SHARED)
target_link_libraries(photic PRIVATE photic_core)
target_include_directories(photic PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/package/exports.map")
target_link_options(photic PRIVATE "LINKER:--version-script=${exports}")
# Structs grow between minor versions, so each has a soname of its own.
set(soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(photic PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${soversion} LINK_DEPENDS "${exports}")
add_library(photic::photic ALIAS photic)

add_subdirectory(helper)
add_subdirectory(cli)
add_subdirectory(viewer)
add_subdirectory(mpi)
add_subdirectory(package)
