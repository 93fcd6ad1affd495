ov_add_folder(profile ov_binary ov_measure ov_machine ov_model ov_base libpfm)
