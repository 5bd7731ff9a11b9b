file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/cuda/*.cu)
list(TRANSFORM sources REPLACE "^.*/(.*)\\.cu$" "\\1" OUTPUT_VARIABLE programs)
set(runner bash ${CMAKE_CURRENT_SOURCE_DIR}/programs.sh)
set(tools "BROOK=$<TARGET_FILE:brook>" "PROBE=$<TARGET_FILE:device_probe>"
          "PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}/programs")

brook_test(cuda/same-output COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/same_output_test.sh)
brook_test(cuda/run COMMAND ${runner} run hello vector_add CONFIGS check cpu ENVIRONMENT ${tools})

# The programs are built once, and each configuration starts them one after another.
brook_test(cuda/build COMMAND ${runner} build ${programs} ENVIRONMENT ${tools} BROOK_DEVICE=check)
set_tests_properties(cuda/build PROPERTIES FIXTURES_SETUP cuda_programs)

function(start_programs config)
  brook_test(cuda/programs COMMAND ${runner} start ${ARGN} CONFIGS ${config} ENVIRONMENT ${tools})
  set_tests_properties(cuda/programs/${config} PROPERTIES FIXTURES_REQUIRED cuda_programs)
endfunction()

foreach(config check schedule cpu cuda)
  start_programs(${config} ${programs})
endforeach()
start_programs(avx2 compact nbody reduce_shuffle transpose)
start_programs(sse2 compact grid3d histogram reduce_unrolled)
start_programs(portable atomics compact convolution scan)

foreach(program ${programs})
  brook_test(cuda/nvcc/${program} COMMAND ${runner} nvcc ${program} CONFIGS cuda
             ENVIRONMENT ${tools})
endforeach()
