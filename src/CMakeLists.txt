# The rooms, bottom row first. docs/architecture.md has the plan; `./dev lint` holds includes to it.
drover_room(base OpenSSL::Crypto ${YAML_LIBRARIES})

drover_room(async drover_base)
drover_room(wire drover_base)
drover_room(data drover_base ${PCRE_LIBRARIES})

drover_room(store drover_http ${SQLITE_LIBRARIES})
drover_room(charm drover_wire ${ARCHIVE_LIBRARIES})
drover_room(remote drover_async)
drover_room(settings drover_data)
drover_room(jinja drover_data ${CRYPT_LIBRARIES})
drover_room(modules drover_data)

# What modules/transfer/agent needs. Only programs that call into that folder link these, and its
# files are compiled apart from their neighbours, so that none of it gets into drover-helper.
add_library(transfer_libraries INTERFACE)
target_link_libraries(transfer_libraries INTERFACE OpenSSL::SSL ${ARCHIVE_LIBRARIES} ${ZLIB_LIBRARIES})
file(GLOB agent_only_sources CONFIGURE_DEPENDS modules/transfer/agent/*.cpp)
set_source_files_properties(${agent_only_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The agent links async/ and remote/, and has neither libcurl nor pugixml.
drover_annex(http async "/async/(http|libcurl)[.]cpp$" ${CMAKE_DL_LIBS})
drover_annex(winrm remote "/remote/(target|winrm/.*)[.]cpp$" drover_http ${PUGIXML_LIBRARIES})

drover_room(model drover_store drover_charm)
drover_room(api drover_async drover_wire OpenSSL::SSL)
drover_room(playbook drover_jinja drover_settings drover_modules)
drover_room(inventory drover_settings)

drover_room(watch drover_model drover_api)
drover_room(provider drover_winrm drover_wire drover_store)
drover_room(agent drover_api drover_charm)
drover_room(play drover_playbook drover_inventory drover_remote transfer_libraries)

drover_room(controller drover_watch drover_provider drover_api)
drover_room(role drover_play drover_agent)
drover_embed(drover_role role/running/bridge_files.inc play/bridge/python *.py)

drover_room(cli drover_controller drover_role)

# Most of an idle agent's memory is its own code, and these rooms mostly wait.
foreach(room IN ITEMS drover_agent drover_api drover_modules)
  target_compile_options(${room} PRIVATE $<$<CONFIG:Release>:-Os>)
endforeach()

# These hold the compiled parts of header libraries, which must stand alone.
set_source_files_properties(base/json_library.cpp async/asio_library.cpp api/ssl_library.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Beast is slow to compile, so an edit to its neighbours must not compile it again.
set_source_files_properties(api/websocket.cpp controller/web/http.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(programs)
