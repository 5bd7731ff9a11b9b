set(here ${CMAKE_CURRENT_SOURCE_DIR})

set(configs ${MAIN_CONFIGS})

# refused_on_gl(NAME TEXT): the program runs there until it meets what the text names.
function(refused_on_gl name text)
  brook_test(host/${name} CONFIGS gl
    COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook> ${CMAKE_CURRENT_BINARY_DIR}/host_${name})
  set_tests_properties(host/${name}/gl PROPERTIES PASS_REGULAR_EXPRESSION "${text}")
endfunction()

# host_program(NAME SOURCE...): a program that checks itself, in each of `configs`.
function(host_program name)
  list(TRANSFORM ARGN PREPEND programs/ OUTPUT_VARIABLE sources)
  brook_add_program(host_${name} SOURCES ${sources})
  brook_test(host/${name} CONFIGS ${configs}
    COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook> ${CMAKE_CURRENT_BINARY_DIR}/host_${name})
endfunction()

host_program(streams streams.br)
host_program(handles handles.br)
host_program(types types.br)
host_program(plain_c plain_c.br)
host_program(files files_main.br files_kernels.br files_caller.c)

list(REMOVE_ITEM configs gl)
host_program(spellings spellings.cu spellings_other.cu spellings_plain.c)
refused_on_gl(spellings "programs do not run on gl")

brook_add_program(host_blocks SOURCES programs/blocks.br programs/blocks_kernels.br)
brook_test(host/blocks CONFIGS ${configs}
  COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook>
          sh ${here}/expect_output.sh ${CMAKE_CURRENT_BINARY_DIR}/host_blocks "thread 0 is done")
refused_on_gl(blocks "'farewell'.*OpenGL does not support printf")

brook_add_program(host_operations SOURCES programs/operations.br programs/operations_kernels.br)
brook_test(host/operations CONFIGS check cpu cuda gl
  COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook> sh ${here}/expect_output.sh
          ${CMAKE_CURRENT_BINARY_DIR}/host_operations "0.00 0.25 0.50 0.75 ")

brook_test(host/outside COMMAND sh ${here}/outside.sh ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})

brook_add_program(host_failures SOURCES programs/failures.br)
brook_test(host/failures CONFIGS ${MAIN_CONFIGS}
  COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook>
          sh ${here}/expect_failures.sh ${CMAKE_CURRENT_BINARY_DIR}/host_failures
          ${here}/programs/failures.br)

file(GLOB mistakes CONFIGURE_DEPENDS errors/*.br errors/*.cu)
foreach(file ${mistakes})
  get_filename_component(name ${file} NAME_WE)
  brook_test(host/errors/${name} COMMAND sh ${here}/expect_errors.sh $<TARGET_FILE:brook> ${file})
endforeach()
