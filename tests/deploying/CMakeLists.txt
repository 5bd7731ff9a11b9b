set(here ${CMAKE_CURRENT_SOURCE_DIR})

brook_c_test(deploying/format SOURCES format.c)
target_compile_definitions(test_deploying_format PRIVATE FIXTURE_PATH="${here}/format1.brm")

# The mock is opened in the driver's place, as in tests/interop.
add_executable(test_deploying_without_nvrtc without_nvrtc.c)
target_link_libraries(test_deploying_without_nvrtc PRIVATE test_support interop_mock_cuda)
target_link_options(test_deploying_without_nvrtc PRIVATE LINKER:--disable-new-dtags,--wrap=dlopen)

# deploying_test(SCRIPT PART ...) runs the function PART of the script.
function(deploying_test script part)
  brook_test(deploying/${part} ${ARGN} COMMAND sh ${here}/${script}.sh ${part}
             ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
endfunction()

deploying_test(commands refusals)
deploying_test(commands modules CONFIGS cpu)
deploying_test(commands without_nvrtc CONFIGS schedule)
deploying_test(commands embedding CONFIGS cpu)
deploying_test(programs everything_on_cpu SLOW CONFIGS cpu)
deploying_test(programs everything_interpreted SLOW CONFIGS schedule)
deploying_test(programs everything_on_ranks SLOW CONFIGS cpu)
deploying_test(programs other_dialects CONFIGS cpu)
deploying_test(programs everything_on_gpu CONFIGS cuda)

add_executable(test_deploying_loader loader.c)
target_link_libraries(test_deploying_loader PRIVATE brook_static)

set(any_cpu portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(any_cpu sse2)
endif()
add_executable(test_deploying_from_cmake loader.c)
target_compile_definitions(test_deploying_from_cmake PRIVATE BUILT_IN)
brook_add_kernels(test_deploying_from_cmake small.br STATIC TARGETS ${any_cpu} gl
                  OPTIONS --operations=none)
