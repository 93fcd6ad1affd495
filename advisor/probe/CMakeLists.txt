ov_add_probe(ov-launch EXECUTABLE launch.c)
