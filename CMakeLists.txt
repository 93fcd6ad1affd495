cmake_minimum_required(VERSION 3.20)
project(ovadvise VERSION 0.1.0 LANGUAGES C)

option(OV_WERROR "Treat warnings in the product's source as errors" OFF)
option(OV_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CTest)
include(GNUInstallDirs)
include(advisor/cmake/Dependencies.cmake)
include(advisor/cmake/D3.cmake)
include(advisor/cmake/Targets.cmake)

add_subdirectory(advisor)
add_subdirectory(rules)
add_subdirectory(db)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
