# This gives the linter the project's flags.
add_library(packages_project OBJECT project/main.c)
brook_add_kernels(packages_project project/squares.br STATIC
                  OPTIONS -DFACTOR=1 -I${CMAKE_CURRENT_SOURCE_DIR}/project/include)

if(BROOK_SANITIZE OR NOT BROOK_INSTALL)
  return()
endif()
foreach(name tarball deb fetched)
  brook_test(packages/${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ENVIRONMENT
    BROOK_DEVICE=cpu BUILD=${PROJECT_BINARY_DIR} SOURCE=${PROJECT_SOURCE_DIR} CMAKE=${CMAKE_COMMAND}
    CPACK=${CMAKE_CPACK_COMMAND} VERSION=${PROJECT_VERSION} HAS_MPI=${MPI_C_FOUND})
endforeach()
# Installing writes its manifest into the build folder.
set_tests_properties(packages/tarball packages/deb PROPERTIES RESOURCE_LOCK install)
