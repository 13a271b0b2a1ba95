# CPack's Installed-Size counts each symbolic link as the file it leads to, and no variable sets it.
set(tree "${CPACK_TOPLEVEL_DIRECTORY}/unpacked")
file(REMOVE_RECURSE "${tree}")
execute_process(COMMAND dpkg-deb --raw-extract "${CPACK_PACKAGE_FILES}" "${tree}" COMMAND_ERROR_IS_FATAL ANY)

execute_process(COMMAND du -sk --apparent-size usr WORKING_DIRECTORY "${tree}"
    OUTPUT_VARIABLE usage COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" kilobytes "${usage}")
file(READ "${tree}/DEBIAN/control" control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${kilobytes}" control "${control}")
file(WRITE "${tree}/DEBIAN/control" "${control}")

execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip -z6 --build "${tree}" "${CPACK_PACKAGE_FILES}"
    COMMAND_ERROR_IS_FATAL ANY)
