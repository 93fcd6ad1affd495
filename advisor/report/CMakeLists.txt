ov_add_folder(report ov_model ov_base PkgConfig::jansson)
