ov_add_folder(measure ov_model ov_base)
