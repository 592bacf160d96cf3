# The benchmarks' programs are left out of a normal build: `bench.py` builds `benchmarks`.
add_custom_target(benchmarks)

find_library(EMBREE_LIBRARY NAMES embree4 embree3)
find_path(EMBREE_INCLUDE NAMES embree4/rtcore.h embree3/rtcore.h)
if(NOT EMBREE_LIBRARY OR NOT EMBREE_INCLUDE)
  message(STATUS "No Embree: leaving out the comparisons with it")
  return()
endif()

add_library(embree_peer STATIC embree.c ray_sets.c)
target_link_libraries(embree_peer PUBLIC photic_testing "${EMBREE_LIBRARY}")
target_include_directories(embree_peer SYSTEM PRIVATE "${EMBREE_INCLUDE}")

add_executable(bench_rays EXCLUDE_FROM_ALL rays.c ray_scenes.c)
add_executable(test_embree test_embree.c)
foreach(program bench_rays test_embree)
  target_link_libraries(${program} PRIVATE embree_peer)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
add_dependencies(benchmarks bench_rays)
photic_add_test(test_embree test_embree)
