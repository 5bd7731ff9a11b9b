# The Octave package: build/brook-octave.tar.gz for `pkg install`, and with the target octave_mex
# also build/octave/ for Octave's path. Octave cannot load a library that has sanitizers.
find_program(MKOCTFILE mkoctfile)
if(BROOK_SANITIZE)
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(tarball ${PROJECT_BINARY_DIR}/brook-octave.tar.gz)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE contents CONFIGURE_DEPENDS src/* inst/*)

string(TIMESTAMP today %Y-%m-%d UTC)
configure_file(DESCRIPTION.in DESCRIPTION @ONLY)
add_custom_command(OUTPUT ${tarball}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLIBRARY=$<TARGET_FILE:brook_static>
          -DFUNCTIONS=${PROJECT_BINARY_DIR}/octave -DTARBALL=${tarball} -P ${here}/pack.cmake
  DEPENDS brook_static ${contents} methods.txt pack.cmake ${CMAKE_CURRENT_BINARY_DIR}/DESCRIPTION
  COMMENT "Packing the Octave package" VERBATIM)
add_custom_target(octave_package ALL DEPENDS ${tarball})

if(MKOCTFILE)
  execute_process(COMMAND ${MKOCTFILE} -p OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(EXISTS ${octave_headers}/mex.h)
  add_library(octave_mex MODULE EXCLUDE_FROM_ALL ${sources})
  target_include_directories(octave_mex SYSTEM PRIVATE ${octave_headers})
  target_include_directories(octave_mex PRIVATE src)
  target_compile_options(octave_mex PRIVATE -fexceptions)
  target_link_libraries(octave_mex PRIVATE brook_internal)
  target_link_options(octave_mex PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_target_properties(octave_mex PROPERTIES PREFIX "" OUTPUT_NAME __brook__ SUFFIX .mex
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/octave)
  add_dependencies(octave_mex octave_package)
endif()
