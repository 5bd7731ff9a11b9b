brook_fixture(api_fixture kernels.br)

# api_test(NAME [CONFIGS config...]) for the program NAME.c
function(api_test name)
  brook_c_test(api/${name} SOURCES ${name}.c ${ARGN})
  target_link_libraries(test_api_${name} PRIVATE api_fixture)
endfunction()

api_test(order CONFIGS ${MAIN_CONFIGS} cpu-pieces cuda-pieces)
# Mesa compiles slowly, so gl leaves its other configurations to the random programs.
set(every_simd ${MAIN_CONFIGS} cpu-pieces cuda-pieces avx2 sse2 portable)
api_test(shapes CONFIGS ${every_simd})
api_test(reductions CONFIGS ${every_simd})
brook_test(api/reductions SLOW COMMAND test_api_reductions CONFIGS gl-pieces)
api_test(wrap CONFIGS ${MAIN_CONFIGS} cpu-pieces cuda-pieces)
api_test(grid CONFIGS check schedule cpu cpu-pieces cuda cuda-pieces gl)
set(adapter_configs ${MAIN_CONFIGS} cpu-pieces cuda-pieces)
api_test(resizing CONFIGS ${adapter_configs})
api_test(views CONFIGS ${adapter_configs})
api_test(outputs CONFIGS ${adapter_configs})
api_test(operators CONFIGS ${adapter_configs} schedule-portable)
api_test(window CONFIGS cpu cuda gl)
api_test(operator_types CONFIGS check)
api_test(refusals CONFIGS check cpu cuda gl)
api_test(print CONFIGS check)
api_test(fusion CONFIGS schedule cpu cuda gl)
api_test(memory CONFIGS check schedule cpu cuda gl)
api_test(arguments CONFIGS check cpu cuda gl)
api_test(host_process CONFIGS check schedule cpu cuda gl)
api_test(huge CONFIGS cpu cuda)
api_test(settings)
api_test(cache CONFIGS cpu)
api_test(compiler CONFIGS cpu)
api_test(cuda_memory CONFIGS cuda cuda-unfused)

# Where the toolkit is installed, its header vouches for the test's own driver declarations.
find_path(CUDA_HEADER_DIR cuda.h PATHS /usr/local/cuda/include)
if(CUDA_HEADER_DIR)
  target_include_directories(test_api_cuda_memory SYSTEM PRIVATE ${CUDA_HEADER_DIR})
  target_compile_definitions(test_api_cuda_memory PRIVATE HAVE_CUDA_H)
endif()

brook_test(api/symbols COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh ${CMAKE_NM}
           $<TARGET_FILE:brook_shared> $<TARGET_FILE:brook_static> ${PROJECT_SOURCE_DIR}/include)
brook_test(api/headers COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${CMAKE_C_COMPILER}
           ${PROJECT_SOURCE_DIR}/include)
