# What `cmake --install` and both packages hold. drover finds libexec/ relative to bin/, so the
# layout is the same under every prefix, and can be moved.

set(made "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(OUTPUT man1/drover.1 drover.bash _drover drover.fish
    DEPENDS drover
    COMMAND "${CMAKE_COMMAND}" -E rm -rf man1
    COMMAND drover write-manuals man1
    COMMAND drover completion bash >drover.bash
    COMMAND drover completion zsh >_drover
    COMMAND drover completion fish >drover.fish
    COMMENT "Writing the manual pages and the completions")
add_custom_target(drover-manuals ALL DEPENDS man1/drover.1)

# They have a folder of their own, so they stand in for the real programs only where PATH says so.
file(MAKE_DIRECTORY "${made}/links")
foreach(name IN ITEMS juju ansible ansible-playbook ansible-inventory ansible-vault)
  file(CREATE_LINK ../../../bin/drover "${made}/links/${name}" SYMBOLIC)
endforeach()

set(plain_files FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
set(no_leftovers PATTERN __pycache__ EXCLUDE)
install(TARGETS drover DESTINATION bin)
install(DIRECTORY "${made}/links/" DESTINATION lib/drover/bin)
install(FILES drover.service DESTINATION lib/systemd/system)
foreach(folder IN ITEMS bridge dashboard windows)
  install(DIRECTORY "${DROVER_LIBEXEC}/${folder}" DESTINATION libexec/drover ${plain_files} ${no_leftovers})
endforeach()
foreach(machine IN ITEMS x86_64 aarch64)
  install(PROGRAMS "${DROVER_LIBEXEC}/${machine}/drover-agent" "${DROVER_LIBEXEC}/${machine}/drover-helper"
      DESTINATION libexec/drover/${machine} OPTIONAL)
  install(CODE "if(NOT EXISTS [[${DROVER_LIBEXEC}/${machine}/drover-agent]])
      message(WARNING \"Nothing is installed for ${machine} hosts. `./dev build` builds their programs.\")
    endif()")
endforeach()
install(DIRECTORY "${made}/man1" DESTINATION share/man ${plain_files})
install(FILES "${made}/drover.bash" DESTINATION share/bash-completion/completions RENAME drover)
install(FILES "${made}/_drover" DESTINATION share/zsh/site-functions)
install(FILES "${made}/drover.fish" DESTINATION share/fish/vendor_completions.d)
install(FILES ../README.md DESTINATION share/doc/drover)
install(DIRECTORY ../docs DESTINATION share/doc/drover ${plain_files})
install(DIRECTORY ../examples DESTINATION share/drover USE_SOURCE_PERMISSIONS ${no_leftovers})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME "drover-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The drover project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "brings services up on machines and keeps them so")
set(CPACK_PACKAGE_DESCRIPTION
    "drover runs live models from Juju's charms and bundles, and runs Ansible's\nplaybooks and roles as they are.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_SOURCE_DIR}/each_package.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/prerm")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl is loaded only when it is used, so no tool sees that it is needed.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, openssh-client")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "systemd, slirp4netns, iproute2, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ansible-core, etcd-server")
set(CPACK_OUTPUT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CPackConfig.cmake")
include(CPack)
