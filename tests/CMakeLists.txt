find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_libraries INTERFACE)
target_include_directories(test_libraries INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_libraries INTERFACE drover_async GTest::gmock "${RAPIDCHECK}")
target_compile_definitions(test_libraries INTERFACE
    DROVER_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DROVER_BUILD_DIR="${PROJECT_BINARY_DIR}")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC test_libraries)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(test_support PRIVATE ${DROVER_COMMON_HEADERS} <gmock/gmock.h>)
endif()

# drover_tests(NAME [library...]): the folder tests/NAME as the program NAME_tests.
function(drover_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${name}_tests REUSE_FROM test_support)
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()

foreach(room base async wire store charm remote model api watch provider agent controller cli
    data settings jinja modules playbook inventory play)
  drover_tests(${room} drover_${room})
endforeach()

drover_tests(simulation drover_controller drover_agent)
drover_tests(system drover_controller)

add_executable(test_keeper support/keeper/main.cpp)
target_link_libraries(test_keeper PRIVATE drover_provider)
add_dependencies(provider_tests test_keeper)
add_dependencies(play_tests drover-helper)
add_dependencies(cli_tests drover drover-helper)
