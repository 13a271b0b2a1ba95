add_executable(drover-load agents.cpp controller.cpp main.cpp scenario.cpp)
target_include_directories(drover-load PRIVATE "${PROJECT_SOURCE_DIR}/bench" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(drover-load PRIVATE ${ALLOCATOR} drover_controller drover_agent)
target_link_options(drover-load PRIVATE -Wl,--exclude-libs,ALL)
# It finds libexec/ as drover does.
set_target_properties(drover-load PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
