cmake_minimum_required(VERSION 3.22)

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-19 clang++ REQUIRED)
endif()

project(drover VERSION 0.1.0 LANGUAGES CXX)

option(DROVER_SANITIZE "Build with ASan and UBSan; the agent is then not static" OFF)
option(DROVER_TESTS "Build the tests" OFF)
set(DROVER_LIBEXEC "${PROJECT_BINARY_DIR}/libexec/drover" CACHE PATH "Where the agent and the helper go")

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/rooms.cmake)

add_subdirectory(src)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(dashboard)
  add_subdirectory(tests/simulation EXCLUDE_FROM_ALL)
endif()

if(DROVER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
