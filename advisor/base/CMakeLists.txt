ov_add_folder(base)

# Data files and helpers go into the binary, so that it works wherever it is copied.
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/rules/*.ini ${PROJECT_SOURCE_DIR}/db/*.sql
  ${PROJECT_SOURCE_DIR}/kernels/*.[ch] ${PROJECT_SOURCE_DIR}/kernels/*.f90
  ${PROJECT_SOURCE_DIR}/kernels/*.ini ${PROJECT_SOURCE_DIR}/rules/*.txt
  ${PROJECT_SOURCE_DIR}/advisor/engine/slurm/job.sh
  ${PROJECT_SOURCE_DIR}/advisor/report/*.json
  ${PROJECT_SOURCE_DIR}/advisor/report/web/*.html ${PROJECT_SOURCE_DIR}/advisor/report/web/*.css
  ${PROJECT_SOURCE_DIR}/advisor/report/web/*.js
  ${PROJECT_SOURCE_DIR}/advisor/probe/flop_runtime.[ch])
list(FILTER names EXCLUDE REGEX "/web/.*\\.json$") # the linters' settings
list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
foreach(name d3/d3.js d3/licences.txt)
  list(APPEND names ${name})
  list(APPEND paths ${PROJECT_BINARY_DIR}/${name})
endforeach()
get_property(probes GLOBAL PROPERTY OV_PROBES)
foreach(probe IN LISTS probes)
  list(APPEND names probe/${probe})
  list(APPEND paths ${PROJECT_BINARY_DIR}/advisor/probe/${probe})
endforeach()

foreach(name path IN ZIP_LISTS names paths)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(APPEND contents "EMBED(${symbol}, \"${path}\")\n")
  string(APPEND entries "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()
configure_file(embedded_files.c.in embedded_files.c @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c
  PROPERTIES OBJECT_DEPENDS "${paths}")
target_sources(ov_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c)
add_dependencies(ov_base ${probes})
