# The simulator needs no test library, so that the release preset can build it as a program.
file(GLOB sources CONFIGURE_DEPENDS world/*.cpp checks/*.cpp script/*.cpp)
add_library(simulator STATIC ${sources} ../support/hook_order.cpp ../support/virtual_clock.cpp)
target_include_directories(simulator PUBLIC ..)
target_link_libraries(simulator PUBLIC drover_controller drover_agent)
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  drover_compile_by_folder(simulator ${sources})
endif()

add_executable(drover-simulate main.cpp)
target_link_libraries(drover-simulate PRIVATE simulator)
