set(here ${CMAKE_CURRENT_SOURCE_DIR})
brook_fixture(gl_fixture kernels.br)

# gl_test(NAME CONFIGS config... [ENVIRONMENT setting...]) for the program NAME.c
function(gl_test name)
  brook_c_test(gl/${name} SOURCES ${name}.c ${ARGN})
  target_link_libraries(test_gl_${name} PRIVATE gl_fixture)
endfunction()

foreach(name memory limits host exit)
  gl_test(${name} CONFIGS gl)
endforeach()
gl_test(large CONFIGS gl-banks ENVIRONMENT ${optimise_shaders})
brook_test(gl/large SLOW COMMAND test_gl_large CONFIGS gl-full)
brook_test(gl/large COMMAND test_gl_large a_map_slides_over_more_blocks_than_a_shader_has
           a_gather_chooses_among_banks CONFIGS gl ENVIRONMENT ${optimise_shaders})
gl_test(auto CONFIGS gl ENVIRONMENT CUDA_VISIBLE_DEVICES=)
target_link_options(test_gl_auto PRIVATE LINKER:--wrap=br_gl_may_have_hardware)

brook_test(gl/commands COMMAND sh ${here}/commands.sh CONFIGS gl
           ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
brook_test(gl/declarations COMMAND sh ${here}/declarations.sh ${CMAKE_C_COMPILER}
           ${PROJECT_SOURCE_DIR})
