# The test device of discrete_gpu.h, and the folder of drivers that lists it.
file(GLOB sources CONFIGURE_DEPENDS device/*.c)
add_library(discrete_gpu SHARED ${sources})
target_include_directories(discrete_gpu PUBLIC .)
target_include_directories(discrete_gpu SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
target_link_libraries(discrete_gpu PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
file(GENERATE OUTPUT vendors/discrete.icd CONTENT "$<TARGET_FILE:discrete_gpu>\n")

add_executable(test_discrete_gpu test_discrete_gpu.c)
target_link_libraries(test_discrete_gpu PRIVATE discrete_gpu ${OpenCL_LIBRARY} PkgConfig::CMOCKA)
target_compile_definitions(test_discrete_gpu PRIVATE VENDORS="${CMAKE_CURRENT_BINARY_DIR}/vendors/")
set_target_properties(test_discrete_gpu PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
photic_add_test(test_discrete_gpu test_discrete_gpu)
