ov_add_folder(report ov_rules ov_source ov_binary ov_model ov_base PkgConfig::jansson)
install(FILES ovadvise.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/ovadvise)
