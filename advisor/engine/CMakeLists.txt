ov_add_folder(engine ov_report ov_import ov_rules ov_db ov_source ov_vectorization ov_profile ov_binary ov_measure ov_toolchain ov_machine ov_model ov_base
  PkgConfig::jansson)
