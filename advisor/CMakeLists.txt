# From the bottom up: a folder includes only what stands before it.
foreach(folder probe base model machine toolchain measure binary profile report engine cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
