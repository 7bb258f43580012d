# Turns what `cmake --install` lays out into what Debian expects. CPack runs this just before it packs.
set(root ${CPACK_TEMPORARY_DIRECTORY})

# `cmake --install` only offers the settings, since it would overwrite those that were edited; dpkg keeps them.
file(MAKE_DIRECTORY ${root}/etc)
file(RENAME ${root}/usr/share/swellgrid/etc ${root}/etc/swellgrid)
file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)
execute_process(COMMAND gzip -9n ${root}/usr/share/man/man1/swellgrid.1 COMMAND_ERROR_IS_FATAL ANY)
# Whatever the umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
