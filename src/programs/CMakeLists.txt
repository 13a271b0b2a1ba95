# A static program's start-up code registers its unwinding tables, and the first exception then
# reads and sorts them all. It skips that if these two weak names are null. The unwinder then
# searches the index that the linker has sorted.
set(static_link_options -static -s
    -Wl,--wrap=__register_frame_info,--defsym=__wrap___register_frame_info=0
    -Wl,--wrap=__deregister_frame_info,--defsym=__wrap___deregister_frame_info=0)

add_executable(drover-agent drover_agent.cpp)
# What an idle agent runs comes first, so that it gets the one copy of each inline function.
target_link_libraries(drover-agent PRIVATE
    drover_agent drover_api drover_async drover_charm drover_wire drover_base
    OpenSSL::SSL OpenSSL::Crypto "$<$<BOOL:${DROVER_STATIC}>:stdc++;c>"
    drover_role drover_modules transfer_libraries)
set_target_properties(drover-agent PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${DROVER_LIBEXEC}/${CMAKE_SYSTEM_PROCESSOR}")
if(DROVER_STATIC)
  set(agent_layout "${CMAKE_CURRENT_SOURCE_DIR}/agent_layout.ld")
  target_link_options(drover-agent PRIVATE ${static_link_options} "-Wl,-T,${agent_layout}")
  set_target_properties(drover-agent PROPERTIES LINK_DEPENDS "${agent_layout}")
endif()

add_executable(drover-helper drover_helper.cpp)
target_link_libraries(drover-helper PRIVATE drover_modules)
set_target_properties(drover-helper PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${DROVER_LIBEXEC}/${CMAKE_SYSTEM_PROCESSOR}")
if(DROVER_STATIC)
  target_link_options(drover-helper PRIVATE ${static_link_options})
  # Every new host is sent this program. PCRE2 needs its large compiler to machine code only for a
  # pattern that pcre2_jit_compile has seen, and nothing here calls that.
  foreach(name IN ITEMS pcre2_jit_match_8 _pcre2_jit_check_exec_8 _pcre2_jit_free_8
      _pcre2_jit_get_size_8 _pcre2_jit_get_target_8)
    target_link_options(drover-helper PRIVATE "-Wl,--wrap=${name},--defsym=__wrap_${name}=no_pcre2_jit")
  endforeach()
endif()

if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(drover drover.cpp)
target_link_libraries(drover PRIVATE ${ALLOCATOR} drover_cli)
# The system's libcurl must use the system's OpenSSL, and no part of the copy that is linked in here.
target_link_options(drover PRIVATE $<$<BOOL:${DROVER_STATIC}>:-Wl,--exclude-libs,ALL>)
target_link_options(drover PRIVATE "$<$<BOOL:${DROVER_STATIC}>:-static-libstdc++;-static-libgcc>")
set_target_properties(drover PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The bridge's Python is the same for every architecture.
set(bridge_source "${PROJECT_SOURCE_DIR}/src/play/bridge/python")
file(GLOB_RECURSE bridge_files CONFIGURE_DEPENDS RELATIVE "${bridge_source}" "${bridge_source}/*.py")
foreach(file IN LISTS bridge_files)
  set(copy "${DROVER_LIBEXEC}/bridge/${file}")
  add_custom_command(OUTPUT "${copy}" DEPENDS "${bridge_source}/${file}"
      COMMAND "${CMAKE_COMMAND}" -E copy "${bridge_source}/${file}" "${copy}")
  list(APPEND bridge_copies "${copy}")
endforeach()
add_custom_target(drover-bridge DEPENDS ${bridge_copies})
add_dependencies(drover-helper drover-bridge)

# So are the modules for Windows.
file(GLOB windows_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/play/connection/windows/powershell/*.ps1")
foreach(file IN LISTS windows_files)
  cmake_path(GET file FILENAME name)
  set(copy "${DROVER_LIBEXEC}/windows/${name}")
  add_custom_command(OUTPUT "${copy}" DEPENDS "${file}" COMMAND "${CMAKE_COMMAND}" -E copy "${file}" "${copy}")
  list(APPEND windows_copies "${copy}")
endforeach()
add_custom_target(drover-windows DEPENDS ${windows_copies})
add_dependencies(drover drover-windows)
