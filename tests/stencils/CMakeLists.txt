# brook_stencil_test(NAME CONFIG...) makes the tests stencils/NAME/CONFIG from NAME.c.
function(brook_stencil_test name)
  brook_c_test(stencils/${name} SOURCES ${name}.c ../api/fixture.c CONFIGS ${ARGN})
  target_include_directories(test_stencils_${name} PRIVATE ../api)
  target_compile_definitions(test_stencils_${name}
                             PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")
endfunction()

brook_stencil_test(edges schedule-portable cuda)
brook_stencil_test(fields schedule cpu-pieces cuda cuda-pieces gl)
brook_stencil_test(planning cpu cuda-sized)
