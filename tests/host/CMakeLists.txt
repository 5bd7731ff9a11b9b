set(here ${CMAKE_CURRENT_SOURCE_DIR})

# host_program(NAME SOURCE...): a program that checks itself, on each device.
function(host_program name)
  list(TRANSFORM ARGN PREPEND programs/ OUTPUT_VARIABLE sources)
  brook_add_program(host_${name} SOURCES ${sources})
  brook_test(host/${name} CONFIGS ${MAIN_CONFIGS}
    COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook> ${CMAKE_CURRENT_BINARY_DIR}/host_${name})
endfunction()

host_program(streams streams.br)
host_program(handles handles.br)
host_program(types types.br)
host_program(plain_c plain_c.br)
host_program(files files_main.br files_kernels.br files_caller.c)
host_program(spellings spellings.cu spellings_other.cu spellings_plain.c)

brook_add_program(host_blocks SOURCES programs/blocks.br programs/blocks_kernels.br)
brook_test(host/blocks CONFIGS ${MAIN_CONFIGS}
  COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook>
          sh ${here}/expect_output.sh ${CMAKE_CURRENT_BINARY_DIR}/host_blocks "thread 0 is done")

brook_add_program(host_operations SOURCES programs/operations.br programs/operations_kernels.br)
brook_test(host/operations CONFIGS check cpu cuda gl
  COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook> sh ${here}/expect_output.sh
          ${CMAKE_CURRENT_BINARY_DIR}/host_operations "0.00 0.25 0.50 0.75 ")

brook_test(host/outside COMMAND sh ${here}/outside.sh ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})

brook_add_program(host_failures SOURCES programs/failures.br)
brook_test(host/failures CONFIGS ${MAIN_CONFIGS} ENVIRONMENT BROOK_MEMORY=1M
  COMMAND sh ${here}/on_device.sh $<TARGET_FILE:brook>
          sh ${here}/expect_failures.sh ${CMAKE_CURRENT_BINARY_DIR}/host_failures
          ${here}/programs/failures.br)

file(GLOB mistakes CONFIGURE_DEPENDS errors/*.br errors/*.cu)
foreach(file ${mistakes})
  get_filename_component(name ${file} NAME_WE)
  brook_test(host/errors/${name} COMMAND sh ${here}/expect_errors.sh $<TARGET_FILE:brook> ${file})
endforeach()
