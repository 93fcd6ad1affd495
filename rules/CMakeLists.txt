ov_add_folder(rules ov_model ov_base)
