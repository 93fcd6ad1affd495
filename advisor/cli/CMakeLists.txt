ov_add_folder(cli ov_engine ov_report ov_db ov_source ov_model ov_base)

add_executable(ovadvise main.c)
set_target_properties(ovadvise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(ovadvise PRIVATE ov_cli ov_hosted ov_warnings)

# The binary finds its libraries where the build did, wherever it is installed or moved. Left to
# CMake, the install would lose these folders, and the build's own binary would search the current
# directory.
foreach(library IN LISTS glib_LINK_LIBRARIES jansson_LINK_LIBRARIES sqlite_LINK_LIBRARIES
    hwloc_LINK_LIBRARIES elfutils_LINK_LIBRARIES OV_LLVM_LIBRARY OV_CLANG_LIBRARY OV_PFM_LIBRARY)
  if(IS_ABSOLUTE "${library}")
    file(REAL_PATH ${library} library)
    cmake_path(GET library PARENT_PATH folder)
    list(APPEND library_folders ${folder})
  endif()
endforeach()
list(REMOVE_DUPLICATES library_folders)
list(FILTER library_folders EXCLUDE REGEX "^(/usr)?/lib(64|/${CMAKE_LIBRARY_ARCHITECTURE})?$")
set_property(TARGET ovadvise APPEND PROPERTY INSTALL_RPATH ${library_folders})
set_target_properties(ovadvise PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ovadvise)
