ov_add_folder(toolchain ov_machine ov_model ov_base)
