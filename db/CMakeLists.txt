ov_add_folder(db ov_model ov_base PkgConfig::sqlite PkgConfig::jansson)
