cmake_minimum_required(VERSION 3.22)

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-19 clang++ REQUIRED)
endif()

# With no preset, as for one who only installs, the build is that of the preset `release`.
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at a time")

project(drover VERSION 0.1.0 LANGUAGES CXX)

option(DROVER_SANITIZE "Build with ASan and UBSan; the agent is then not static" OFF)
option(DROVER_TESTS "Build the tests" OFF)
option(DROVER_FUZZ "Build the libFuzzer programs; needs DROVER_SANITIZE" OFF)
set(DROVER_LIBEXEC "${PROJECT_BINARY_DIR}/libexec/drover" CACHE PATH "Where the agent and the helper go")

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/rooms.cmake)

add_subdirectory(src)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(dashboard)
  add_subdirectory(tests/simulation EXCLUDE_FROM_ALL)
  add_subdirectory(bench/scale EXCLUDE_FROM_ALL)
endif()
if(DROVER_STATIC AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(packaging)
endif()

if(DROVER_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(DROVER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
