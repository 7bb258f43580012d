# What `cmake --install` installs, and with that what the .deb and the tarball hold.
include(GNUInstallDirs)

# Installs as FOLDER/FILE what `swellgrid COMMAND` prints.
function(install_printed command folder file)
  add_custom_command(OUTPUT ${file} COMMAND swellgrid ${command} > ${file} DEPENDS swellgrid COMMENT "Writing ${file}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder})
endfunction()

install(TARGETS swellgrid)
install_printed(print-manual-page ${CMAKE_INSTALL_MANDIR}/man1 swellgrid.1)
install_printed(print-bash-completion ${CMAKE_INSTALL_DATADIR}/bash-completion/completions swellgrid.bash)
install_printed(print-zsh-completion ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _swellgrid)
add_custom_target(installed ALL DEPENDS swellgrid.1 swellgrid.bash _swellgrid)

install(FILES systemd/swellgrid-coordinator.service systemd/swellgrid-worker@.service DESTINATION lib/systemd/system)
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME swellgrid.conf)
install(DIRECTORY systemd/etc grafana prometheus DESTINATION ${CMAKE_INSTALL_DATADIR}/swellgrid
  PATTERN *_test.yml EXCLUDE)
install(PROGRAMS slurm/swellgrid-array.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/swellgrid/slurm)
install(FILES ../README.md ../CHANGELOG.md package/copyright TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

# The licences of what is compiled into the program.
file(STRINGS ../cmake/library_packages.txt packages)
foreach(package ${packages})
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package} OPTIONAL)
endforeach()
if(SWELLGRID_CUDA)
  # Where NVIDIA's installer puts it, and where its Python packages do.
  file(GLOB cuda_licence ${CUDAToolkit_BIN_DIR}/../EULA.txt ${CUDAToolkit_BIN_DIR}/../dist-info/nvidia_cuda_runtime-*/licenses/*)
  foreach(licence ${cuda_licence})
    install(FILES ${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME cuda-runtime)
  endforeach()
endif()

add_subdirectory(package)
