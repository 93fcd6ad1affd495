# From the bottom up: a folder includes only what stands before it.
foreach(folder probe base model machine toolchain measure binary vectorization profile source import report engine
    cli packaging)
  add_subdirectory(${folder})
endforeach()
