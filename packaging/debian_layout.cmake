# Where Debian's habits differ from those of an installation under another prefix.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

# Its zsh looks in site-functions only under /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

file(GLOB pages "${share}/man/man1/*.1")
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
