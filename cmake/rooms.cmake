# Nearly every file includes these, so builds that compile file by file parse them once.
set(DROVER_COMMON_HEADERS
    <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory> <optional> <set>
    <string> <variant> <vector>
    <boost/asio/awaitable.hpp> <boost/describe.hpp> <boost/json/value.hpp> <fmt/format.h>)

# A cross build makes only the agent and the helper, which need no other rooms than these.
set(DROVER_CROSS_ROOMS base async wire data charm modules api agent)

# drover_room(NAME [library...]): the folder src/NAME as the library drover_NAME.
function(drover_room name)
  if(CMAKE_CROSSCOMPILING AND NOT name IN_LIST DROVER_CROSS_ROOMS)
    return()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  if(NOT sources)
    add_library(drover_${name} INTERFACE)
    target_link_libraries(drover_${name} INTERFACE drover_libraries ${ARGN})
    return()
  endif()
  add_library(drover_${name} STATIC ${sources})
  target_link_libraries(drover_${name} PUBLIC drover_libraries ${ARGN})
  if(CMAKE_UNITY_BUILD)
    return()
  elseif(name STREQUAL "base")
    target_precompile_headers(drover_base PRIVATE ${DROVER_COMMON_HEADERS})
  else()
    target_precompile_headers(drover_${name} REUSE_FROM drover_base)
  endif()
endfunction()
