ov_add_folder(binary ov_model ov_base PkgConfig::elfutils llvm stdc++) # stdc++ demangles
