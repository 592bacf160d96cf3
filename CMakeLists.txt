cmake_minimum_required(VERSION 3.18)
project(photic VERSION 0.1.0 DESCRIPTION "A fast ray tracer for any OpenCL device" LANGUAGES C)

option(PHOTIC_TESTS "Build the tests" ON)
option(PHOTIC_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_compile_definitions(_GNU_SOURCE PHOTIC_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -fno-math-errno -ffp-contract=off
                    $<$<BOOL:${PHOTIC_WERROR}>:-Werror>)

find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(host)
if(PHOTIC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
