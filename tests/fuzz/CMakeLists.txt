option(PHOTIC_FUZZ "Build the libFuzzer programs; tests/fuzz/run.py sets this" OFF)

add_library(fuzz_targets STATIC targets.c zip.c)
target_link_libraries(fuzz_targets PUBLIC photic_testing)

add_executable(test_fuzz_seeds replay.c)
target_link_libraries(test_fuzz_seeds PRIVATE fuzz_targets)
set_target_properties(test_fuzz_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
photic_add_test(test_fuzz_seeds test_fuzz_seeds)

if(PHOTIC_FUZZ)
  file(GLOB names RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/seeds" seeds/*)
  foreach(name IN LISTS names)
    add_executable(fuzz_${name} fuzzer.c)
    target_compile_definitions(fuzz_${name} PRIVATE FUZZ_TARGET="${name}")
    target_link_libraries(fuzz_${name} PRIVATE fuzz_targets -fsanitize=fuzzer)
  endforeach()
else()
  # Compiled only, so that it cannot rot and the linter sees it.
  add_library(fuzz_entry OBJECT fuzzer.c)
  target_compile_definitions(fuzz_entry PRIVATE FUZZ_TARGET="obj")
  target_link_libraries(fuzz_entry PRIVATE fuzz_targets)
endif()
