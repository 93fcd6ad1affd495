ov_add_folder(model ov_base PkgConfig::jansson)
