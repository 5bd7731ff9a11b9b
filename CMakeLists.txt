cmake_minimum_required(VERSION 3.18)
project(Brook VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "A stream language for GPUs and SIMD CPUs")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)

option(BROOK_WERROR "Treat warnings as errors" OFF)
set(BROOK_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
option(BROOK_INSTALL "Add Brook's install rules" ${is_top_level})
if(is_top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(MPI QUIET COMPONENTS C)

# The interpreter and the tests' references must round exactly as they are written.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
if(BROOK_WERROR)
  add_compile_options(-Werror)
endif()
if(BROOK_SANITIZE)
  add_compile_options(-fsanitize=${BROOK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -UNDEBUG)
  add_link_options(-fsanitize=${BROOK_SANITIZE})
endif()

add_subdirectory(src)
include(cmake/BrookKernels.cmake)
if(BROOK_INSTALL)
  include(cmake/install.cmake)
endif()
if(NOT is_top_level)
  return()
endif()

include(cmake/packages.cmake)
include(cmake/programs.cmake)
add_subdirectory(examples)
if(NOT BROOK_SANITIZE)
  add_subdirectory(bench)
endif()
add_subdirectory(bindings/octave)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
