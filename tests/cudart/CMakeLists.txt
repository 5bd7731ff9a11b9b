# These programs also build with NVIDIA's own runtime, which is how their expectations are checked:
#   nvcc -x cu errors.c expect.c
add_library(cudart_expect STATIC expect.c)
target_link_libraries(cudart_expect PUBLIC brook_cudart)

foreach(name memory errors)
  add_executable(test_cudart_${name} ${name}.c)
  target_link_libraries(test_cudart_${name} PRIVATE cudart_expect)
  brook_test(cudart/${name} COMMAND test_cudart_${name} CONFIGS check cpu cuda)
endforeach()

brook_add_program(test_cudart_kernels SOURCES kernels.cu LIBRARIES cudart_expect)
brook_test(cudart/kernels COMMAND ${CMAKE_CURRENT_BINARY_DIR}/test_cudart_kernels
           CONFIGS check schedule cpu cuda)

brook_add_program(test_cudart_endings SOURCES endings.cu)
brook_test(cudart/endings COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/endings.sh
           ${CMAKE_CURRENT_BINARY_DIR}/test_cudart_endings CONFIGS check cpu cuda)

find_path(CUDA_HEADER_DIR cuda.h PATHS /usr/local/cuda/include)
brook_test(cudart/toolkit COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/toolkit.sh ${CMAKE_C_COMPILER}
           ${PROJECT_SOURCE_DIR} ${CUDA_HEADER_DIR})
