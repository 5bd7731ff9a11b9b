add_library(array_support STATIC support.c)
target_link_libraries(array_support PUBLIC test_support)

function(array_program name)
  add_executable(test_array_${name} ${name}.c ${ARGN})
  target_link_libraries(test_array_${name} PRIVATE array_support)
endfunction()

array_program(handles)
brook_test(array/handles COMMAND test_array_handles CONFIGS check)

array_program(planning)
brook_test(array/planning COMMAND test_array_planning CONFIGS ${MAIN_CONFIGS})

# Nearly every operation of these is a kernel to compile, so the interpreters do most of the work.
array_program(values)
brook_test(array/values COMMAND test_array_values CONFIGS check schedule-mixed cuda)
brook_test(array/values SLOW COMMAND test_array_values CONFIGS cpu cpu-unfused gl-full)

array_program(large)
brook_test(array/large COMMAND test_array_large CONFIGS cpu cuda-sized)
brook_test(array/large SLOW COMMAND test_array_large CONFIGS schedule cpu-pieces gl-full)

array_program(huge)
brook_test(array/huge COMMAND test_array_huge CONFIGS cuda-sized)
brook_test(array/huge SLOW COMMAND test_array_huge CONFIGS cpu)

array_program(expressions plain_axes.c plain_elements.c steps.c)
function(expression_test seeds more_seeds)
  brook_test(array/expressions COMMAND test_array_expressions CONFIGS ${ARGN}
             ENVIRONMENT TEST_SEEDS=${seeds})
  brook_test(array/expressions-more SLOW COMMAND test_array_expressions CONFIGS ${ARGN}
             ENVIRONMENT TEST_SEEDS=${more_seeds})
endfunction()
expression_test(1-400 401-5000 check)
expression_test(3001-3020 3021-3300 schedule-mixed)
expression_test(4001-4010 4011-4200 schedule-portable)
expression_test(5001-5001 5002-5030 cpu cpu-unfused gl)
expression_test(6001-6008 6009-6050 cuda cuda-unfused cuda-pieces)
