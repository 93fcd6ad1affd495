# All that builds ovadvise, and compilers for it to try, without root. See install.md.
name: ovadvise
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.20
  - ninja
  - pkg-config
  - glib >=2.68
  - jansson >=2.13
  - libsqlite >=3.35
  - libhwloc >=2.4
  - elfutils
  - llvmdev 21.*
  - clangdev 21.*
  - d3 5.*
  # pkg-config asks for these on behalf of hwloc and elfutils.
  - libxml2-devel
  - liblzma-devel
  - zlib
  # clangdev brings clang and clang++. Those of version 19 leave programs unable to find libomp.
  - llvm-openmp
  - gcc
  - gxx
  - gfortran
