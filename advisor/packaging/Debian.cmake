# `cpack` in the build directory makes a package for the Debian or Ubuntu release that it runs on.
string(REGEX MATCH "^[0-9]+" llvm ${llvm_version})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "ovadvise packagers <ovadvise@example.invalid>" CACHE STRING
  "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds and proves faster ways to build and run OpenMP programs")
set(CPACK_PACKAGE_DESCRIPTION
"ovadvise tries compilers, flags, thread counts and source patches on a program
in C, C++ or Fortran. It checks that the results stay the same, and measures
the winner again before it gives the commands. It needs neither root nor
hardware counters.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_OV_D3_LICENCES ${PROJECT_BINARY_DIR}/d3/licences.txt)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libclang's package lacks its own headers, such as stddef.h and immintrin.h.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${llvm}-dev, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "g++, gfortran, clang-${llvm}, libomp-${llvm}-dev, libclang-rt-${llvm}-dev, llvm-${llvm}, patch")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, git, make, mpi-default-bin, slurm-client")

include(CPack)
