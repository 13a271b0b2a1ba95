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

# drover_tests(NAME [library...]): the folder tests/NAME as the program NAME_tests.
function(drover_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()

foreach(room base async wire store charm remote model api watch provider agent controller cli
    data settings jinja modules playbook inventory play role)
  drover_tests(${room} drover_${room})
endforeach()

target_link_libraries(modules_tests PRIVATE transfer_libraries)
target_link_libraries(remote_tests PRIVATE drover_winrm)

add_executable(simulation_tests simulation/simulation_test.cpp simulation/onlooker.cpp)
target_link_libraries(simulation_tests PRIVATE test_support simulator)
gtest_discover_tests(simulation_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS simulation TIMEOUT 600)

add_subdirectory(fuzz)

drover_tests(system drover_cli)
target_sources(provider_tests PRIVATE support/servers/servers.cpp support/ec2/cloud.cpp)
target_sources(system_tests PRIVATE support/servers/servers.cpp support/ec2/cloud.cpp)

add_executable(test_keeper support/keeper/main.cpp)
target_link_libraries(test_keeper PRIVATE drover_provider)
add_dependencies(provider_tests test_keeper)
add_dependencies(play_tests drover-helper drover-agent)
add_dependencies(cli_tests drover drover-helper)

# script_test(LABEL NAME SCRIPT [argument...])
function(script_test label name script)
  add_test(NAME ${label}.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

file(GLOB host_scripts CONFIGURE_DEPENDS hosts/*.sh windows/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${host_scripts})
foreach(script ${host_scripts})
  file(STRINGS "${script}" lines REGEX "^test_[a-z_0-9]+\\(")
  string(REGEX MATCHALL "test_[a-z_0-9]+" functions "${lines}")
  list(TRANSFORM functions REPLACE "^test_" "")
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  foreach(name ${functions})
    script_test(${folder} ${name} ${folder}/run ${name})
  endforeach()
endforeach()

file(GLOB playbooks CONFIGURE_DEPENDS corpus/*.yml)
foreach(playbook ${playbooks})
  get_filename_component(name "${playbook}" NAME_WE)
  foreach(connection local ssh)
    script_test(corpus ${name}.${connection} corpus/compare ${name} ${connection})
  endforeach()
endforeach()

script_test(corpus callbacks callbacks/compare)
script_test(simulation planted_bugs_apply simulation/planted/run --check)

file(GLOB page_tests CONFIGURE_DEPENDS dashboard/*.test.ts)
foreach(file ${page_tests})
  get_filename_component(name "${file}" NAME_WE)
  script_test(dashboard ${name} dashboard/run ${name})
endforeach()

file(GLOB playbooks CONFIGURE_DEPENDS machines/*.yml)
foreach(playbook ${playbooks})
  get_filename_component(name "${playbook}" NAME_WE)
  script_test(machines ${name} machines/compare ${name})
endforeach()
