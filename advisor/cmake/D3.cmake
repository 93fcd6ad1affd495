# The HTML report draws its charts with these modules of D3, which are joined into d3/d3.js of the
# build directory, with their licences in d3/licences.txt. Without them both files are empty, and
# the report has its tables alone.
set(d3_modules array color format interpolate scale selection axis)

# As Debian's node-d3 and conda-forge's d3 lay them out, or -DOV_D3_DIR=/path/to/node_modules.
find_path(OV_D3_DIR d3-scale/dist/d3-scale.min.js HINTS ENV CONDA_PREFIX PATHS /usr
  PATH_SUFFIXES lib/node_modules/d3/node_modules share/nodejs DOC "The folder of D3's modules")

set(d3_script "")
set(d3_licences "")
if(OV_D3_DIR)
  message(STATUS "Found D3: ${OV_D3_DIR}")
  foreach(module IN LISTS d3_modules)
    set(licence ${OV_D3_DIR}/d3-${module}/LICENSE)
    if(NOT EXISTS ${licence})
      set(licence ${OV_D3_DIR}/../doc/node-d3-${module}/copyright)
    endif()
    file(READ ${OV_D3_DIR}/d3-${module}/dist/d3-${module}.min.js text)
    string(APPEND d3_script "${text}\n")
    file(READ ${licence} text)
    string(APPEND d3_licences "d3-${module}\n\n${text}\n")
  endforeach()
else()
  message(STATUS "Building without D3, so HTML reports will have no charts")
endif()

# Unlike file(WRITE), these leave an unchanged file alone, so configuring again rebuilds nothing.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/d3/d3.js CONTENT "@d3_script@" @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/d3/licences.txt CONTENT "@d3_licences@" @ONLY)
