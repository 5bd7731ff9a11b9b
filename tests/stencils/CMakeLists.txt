brook_fixture(stencils_fixture kernels.br)

# stencil_test(NAME CONFIG...) makes the tests stencils/NAME/CONFIG from NAME.c.
function(stencil_test name)
  brook_c_test(stencils/${name} SOURCES ${name}.c CONFIGS ${ARGN})
  target_link_libraries(test_stencils_${name} PRIVATE stencils_fixture)
endfunction()

stencil_test(edges schedule-portable cuda)
stencil_test(fields schedule cpu-pieces cuda cuda-pieces gl)
stencil_test(planning cpu cuda-sized)
