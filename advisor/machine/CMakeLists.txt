ov_add_folder(machine ov_model ov_base PkgConfig::hwloc)
