# What all C code of the project is compiled with.
add_library(ov_language INTERFACE)
target_compile_definitions(ov_language INTERFACE _GNU_SOURCE OV_VERSION="${PROJECT_VERSION}")
target_include_directories(ov_language INTERFACE ${PROJECT_SOURCE_DIR}/advisor ${PROJECT_SOURCE_DIR})

add_library(ov_warnings INTERFACE)
target_compile_options(ov_warnings INTERFACE -Wall -Wextra -Wshadow -Wformat=2 -Wvla
  -Wno-missing-field-initializers -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${OV_WERROR}>:-Werror>)

# Everything but probe/, which runs in and beside the user's processes and has libc alone.
add_library(ov_hosted INTERFACE)
target_link_libraries(ov_hosted INTERFACE ov_language PkgConfig::glib m)
if(OV_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(ov_hosted INTERFACE ${sanitizers})
  target_link_options(ov_hosted INTERFACE ${sanitizers})
endif()

# ov_add_folder(NAME LIBRARY...): the C files under the current folder as the library ov_NAME.
function(ov_add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(ov_${name} STATIC ${sources})
  target_link_libraries(ov_${name} PRIVATE ov_hosted ov_warnings ${ARGN})
  set_property(GLOBAL APPEND PROPERTY OV_FOLDERS ov_${name})
endfunction()

# ov_add_probe(FILE_NAME EXECUTABLE|MODULE SOURCE...): a helper, embedded as probe/FILE_NAME.
function(ov_add_probe name kind)
  if(kind STREQUAL "MODULE")
    add_library(${name} MODULE ${ARGN})
  else()
    add_executable(${name} ${ARGN})
  endif()
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" C_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PRIVATE ov_language ov_warnings)
  set_property(GLOBAL APPEND PROPERTY OV_PROBES ${name})
endfunction()
