# The benchmarks' programs are left out of a normal build: `bench.py` builds `benchmarks`.
add_custom_target(benchmarks)

# Adds a program of the benchmarks, with the library's internal functions visible.
function(photic_add_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL timing.c ${ARGN})
  target_link_libraries(${name} PRIVATE photic_testing)
  add_dependencies(benchmarks ${name})
endfunction()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

photic_add_benchmark(bench_empty empty.c)
photic_add_benchmark(bench_views views.c ray_scenes.c)
add_dependencies(bench_views discrete_gpu)

find_library(ASSIMP_PEER assimp)
if(ASSIMP_PEER)
  photic_add_benchmark(bench_load load.c)
  target_link_libraries(bench_load PRIVATE "${ASSIMP_PEER}")
endif()

find_library(EMBREE_LIBRARY NAMES embree4 embree3)
find_path(EMBREE_INCLUDE NAMES embree4/rtcore.h embree3/rtcore.h)
if(NOT EMBREE_LIBRARY OR NOT EMBREE_INCLUDE)
  message(STATUS "No Embree: leaving out the comparisons with it")
  return()
endif()

add_library(embree_peer STATIC embree.c ray_sets.c)
target_link_libraries(embree_peer PUBLIC photic_testing "${EMBREE_LIBRARY}")
target_include_directories(embree_peer SYSTEM PRIVATE "${EMBREE_INCLUDE}")
# So that its shading is vectorised, as photic's is.
target_compile_options(embree_peer PRIVATE -fno-math-errno)

photic_add_benchmark(bench_rays rays.c ray_scenes.c)
target_link_libraries(bench_rays PRIVATE embree_peer)

photic_add_benchmark(bench_shape_rays shape_rays.c ray_scenes.c)
target_link_libraries(bench_shape_rays PRIVATE embree_peer)

photic_add_benchmark(bench_motion motion.c embree_motion.c ray_scenes.c)
target_link_libraries(bench_motion PRIVATE embree_peer)
target_include_directories(bench_motion SYSTEM PRIVATE "${EMBREE_INCLUDE}")

add_executable(test_embree test_embree.c)
target_link_libraries(test_embree PRIVATE embree_peer)
photic_add_test(test_embree test_embree)
