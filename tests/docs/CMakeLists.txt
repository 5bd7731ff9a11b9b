set(runner bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)
set(tools "BROOK=$<TARGET_FILE:brook>" "LIBRARY=$<TARGET_FILE:brook_static>"
          "INCLUDE=${PROJECT_SOURCE_DIR}/include" "CC=${CMAKE_C_COMPILER}"
          "SANITIZE=${BROOK_SANITIZE}" "PROBE=$<TARGET_FILE:device_probe>"
          "MPICC=$<$<TARGET_EXISTS:brook_mpi>:${MPI_C_COMPILER}>" "MPIEXEC=${MPIEXEC_EXECUTABLE}")

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/README.md
     ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/bench/*.md
     ${PROJECT_SOURCE_DIR}/examples/*.md)
foreach(page ${pages})
  string(REGEX REPLACE "^docs/|\\.md$" "" name ${page})
  set(command ${runner} ${PROJECT_SOURCE_DIR}/${page})
  brook_test(docs/${name} COMMAND ${command} CONFIGS cpu ENVIRONMENT ${tools})
  file(STRINGS ${PROJECT_SOURCE_DIR}/${page} programs REGEX "^ *```+(c|brook|cuda) run")
  if(programs)
    brook_test(docs/${name} COMMAND ${command} CONFIGS cuda ENVIRONMENT ${tools})
    brook_test(docs/${name} SLOW COMMAND ${command} CONFIGS gl ENVIRONMENT ${tools})
  endif()
endforeach()

brook_test(docs/runner COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/runner_test.sh
           ENVIRONMENT ${tools} BROOK_DEVICE=check)
