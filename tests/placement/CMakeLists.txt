# The GPU of "auto" is the interpreter, Mesa's software renderer, or a real one.
set(config_cpu-auto BROOK_DEVICE=auto BROOK_DEBUG=gpu=check)
set(config_gl-auto BROOK_DEVICE=auto BROOK_DEBUG=gpu=gl)
set(config_cuda-auto BROOK_DEVICE=auto BROOK_DEBUG=gpu=cuda)

add_library(placement_support STATIC support.c)
target_link_libraries(placement_support PUBLIC api_fixture)

function(placement_test name)
  brook_c_test(placement/${name} SOURCES ${name}.c ${ARGN})
  target_link_libraries(test_placement_${name} PRIVATE placement_support)
endfunction()

placement_test(decisions CONFIGS cpu-auto cuda-auto)
placement_test(fallbacks CONFIGS cpu-auto cuda-auto)
placement_test(gl CONFIGS gl-auto)
placement_test(cuda CONFIGS cuda)

brook_test(api/wrap COMMAND test_api_wrap CONFIGS cpu-moving)
foreach(name order grid views outputs operators resizing host_process memory)
  brook_test(api/${name} SLOW COMMAND test_api_${name} CONFIGS cpu-moving)
endforeach()
