pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
get_property(folders GLOBAL PROPERTY OV_FOLDERS)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(ov_test_support STATIC ${support_sources})
target_include_directories(ov_test_support PUBLIC .)
target_compile_definitions(ov_test_support PUBLIC OV_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  OV_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache" OV_BINARY="${PROJECT_BINARY_DIR}/ovadvise")
target_compile_options(ov_test_support PUBLIC -Werror=incompatible-pointer-types
  -Werror=int-conversion -Werror=implicit-function-declaration)
target_link_libraries(ov_test_support PUBLIC ${folders} ov_hosted PkgConfig::cmocka
  PkgConfig::jansson PkgConfig::sqlite)

set(OV_CI_BUILD "" CACHE STRING "Only the tests that CI runs in this build: sanitized or optimized")

# GNU ld takes four times as long over each of the many test programs.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold OV_HAVE_GOLD)
if(OV_HAVE_GOLD)
  add_link_options(-fuse-ld=gold)
endif()

# ov_test_is_wanted(SOURCE RESULT): CI runs a test in the sanitized build, unless a comment in its
# source begins "CI: optimized" or "CI: both".
function(ov_test_is_wanted source result)
  file(STRINGS ${source} mark REGEX "^(/\\*|#) CI: " LIMIT_COUNT 1)
  if(NOT mark)
    set(mark "CI: sanitized")
  elseif(NOT mark MATCHES "CI: (optimized|both)")
    message(FATAL_ERROR "${source}: write \"CI: optimized\" or \"CI: both\"")
  endif()
  if(NOT OV_CI_BUILD OR mark MATCHES "CI: (${OV_CI_BUILD}|both)")
    set(${result} ON PARENT_SCOPE)
  else()
    set(${result} OFF PARENT_SCOPE)
  endif()
endfunction()

# tests/FOLDER/test_NAME.c is the test FOLDER.NAME.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS test_sources)
  ov_test_is_wanted(${source} wanted)
  if(NOT wanted)
    continue()
  endif()
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1.\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ov_test_support)
  add_dependencies(${name} ovadvise)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT G_SLICE=always-malloc)
  # Tests of whole commands are the long ones, so they start first.
  file(STRINGS ${source} runs_commands REGEX "support/(cli|kernels|stored)\\.h" LIMIT_COUNT 1)
  if(runs_commands)
    set_tests_properties(${name} PROPERTIES COST 10)
  endif()
endforeach()

ov_test_is_wanted(docs/test_manual.py wanted)
if(wanted)
  add_test(NAME docs.manual
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/docs/test_manual.py $<TARGET_FILE:ovadvise>)
  set_tests_properties(docs.manual PROPERTIES TIMEOUT 600 COST 10)
endif()

# For the scripts in benchmarks/.
foreach(name profile_once source_pass neighbours)
  add_executable(${name} benchmarks/${name}.c)
  target_link_libraries(${name} PRIVATE ov_test_support)
endforeach()

add_subdirectory(fuzz)
