# With DROVER_FUZZ, each file of targets/ is a libFuzzer program. Otherwise all are in fuzz_tests.

# Writes fuzz/wire_methods.hpp, which lists each method of src/wire, so that none can be forgotten.
function(list_wire_methods)
  file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/wire/*.hpp")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header ${headers})
    cmake_path(GET header FILENAME name)
    string(APPEND includes "#include \"wire/${name}\"\n")
    file(READ "${header}" text)
    string(REGEX MATCHALL "\nnamespace [a-z_:]+|constexpr [A-Za-z]*Method[^;{]*" matches "${text}")
    foreach(match ${matches})
      string(REGEX MATCH "[a-z_:]+$" name "${match}")
      if(match MATCHES "^\nnamespace")
        set(space ${name})
      else()
        list(APPEND methods ${space}::${name})
      endif()
    endforeach()
  endforeach()
  list(JOIN methods ", " methods)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/fuzz/wire_methods.hpp" @ONLY
      CONTENT "#pragma once\n@includes@#define DROVER_WIRE_METHODS @methods@\n")
endfunction()
list_wire_methods()
include_directories(.. "${PROJECT_BINARY_DIR}/embedded")

if(NOT DROVER_FUZZ)
  file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
  add_executable(fuzz_tests replay_test.cpp ${targets})
  target_link_libraries(fuzz_tests
      PRIVATE test_support drover_agent drover_inventory drover_jinja drover_modules)
  gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS fuzz TIMEOUT 600)
  return()
endif()

# Only the parsers guide the search. The other rooms are compiled as in the preset `sanitized`.
# Tracing comparisons would spend most of the time on UBSan's own; the dictionaries do its job.
set(guiding -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
foreach(room base data wire jinja inventory)
  target_compile_options(drover_${room} PRIVATE -O1 ${guiding})
endforeach()

# fuzzer(NAME LIBRARY [source...]): the program fuzz-NAME. The sources guide its search too.
function(fuzzer name library)
  add_executable(fuzz-${name} entry.cpp targets/${name}.cpp ${ARGN})
  target_compile_definitions(fuzz-${name} PRIVATE DROVER_FUZZ_TARGET=${name})
  target_compile_options(fuzz-${name} PRIVATE ${guiding})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE ${library})
  set_target_properties(fuzz-${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

set(src "${PROJECT_SOURCE_DIR}/src")
file(GLOB tools CONFIGURE_DEPENDS "${src}/agent/tools/*.cpp")
fuzzer(api_messages drover_wire)
fuzzer(helper_frames drover_data "${src}/modules/serve/answers.cpp" "${src}/modules/serve/frames.cpp")
fuzzer(hook_tools drover_agent ${tools} ../support/virtual_clock.cpp)
fuzzer(host_patterns drover_inventory)
fuzzer(inventories drover_inventory)
fuzzer(templates drover_jinja)
