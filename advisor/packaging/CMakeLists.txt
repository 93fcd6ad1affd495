ov_add_folder(packaging ov_cli ov_engine ov_report ov_toolchain ov_model ov_base)

# The manual page and the completions are filled in from the tables that the binary itself reads.
add_executable(ov-fill-template main.c)
target_link_libraries(ov-fill-template PRIVATE ov_packaging ov_hosted ov_warnings)

# ov_install_filled(TEMPLATE NAME FOLDER)
function(ov_install_filled template name folder)
  set(filled ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${filled} DEPENDS ov-fill-template ${template}
    COMMAND ov-fill-template ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${filled} VERBATIM)
  target_sources(ov_manual PRIVATE ${filled})
  install(FILES ${filled} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(ov_manual ALL)
  ov_install_filled(ovadvise.1.in ovadvise.1 ${CMAKE_INSTALL_MANDIR}/man1)
  ov_install_filled(completion.bash ovadvise ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  ov_install_filled(completion.zsh _ovadvise ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

include(Debian.cmake)
