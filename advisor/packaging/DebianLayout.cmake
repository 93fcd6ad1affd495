# CPack runs this on the staged files, for what Debian's policy asks beyond `cmake --install`.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
set(doc ${share}/doc/ovadvise)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

file(WRITE ${doc}/copyright "ovadvise: Copyright the ovadvise authors. Its source states no licence.\n")
file(READ ${CPACK_OV_D3_LICENCES} notices)
if(notices)
  file(APPEND ${doc}/copyright "\nThe program contains these modules of D3:\n\n${notices}")
endif()

execute_process(COMMAND date --rfc-email OUTPUT_VARIABLE now COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${doc}/changelog "ovadvise (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from the source of version ${CPACK_PACKAGE_VERSION}, whose history lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}")

execute_process(COMMAND gzip -9 --no-name ${doc}/changelog ${share}/man/man1/ovadvise.1
  COMMAND_ERROR_IS_FATAL ANY)

# Whatever the packager's umask is.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
