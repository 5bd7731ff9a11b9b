add_executable(test_random main.c blocks.c compare.c effects.c expression.c folds.c kernels.c
                           limited.c loops.c operations.c print.c run.c script.c sketch.c
                           statement.c stencils.c taps.c types.c)
target_include_directories(test_random PRIVATE ../support)
target_link_libraries(test_random PRIVATE brook_internal)

# random_test(NAME LABEL FIRST_SEED COUNT VARIANT...)
# Compiling takes most of the time, so each entry has seeds of its own.
function(random_test name label)
  brook_test(random/${name} COMMAND test_random ${ARGN})
  set_tests_properties(random/${name} PROPERTIES LABELS ${label})
endfunction()

random_test(schedule schedule 1000 200 schedule schedule-unfused schedule-large schedule-pieces)
random_test(nvrtc schedule 2000 24 nvrtc)
random_test(cpu cpu 3000 12 cpu cpu-threads cpu-unfused cpu-pieces)
random_test(clang cpu 4000 16 clang)
random_test(avx2 avx2 5000 16 avx2)
random_test(sse2 sse2 6000 12 sse2)
random_test(portable portable 7000 12 portable)
random_test(cuda cuda 8000 16 cuda cuda-unfused cuda-large cuda-pieces)
random_test(gl gl 9000 6 gl gl-unfused gl-large gl-pieces)

random_test(operations-schedule schedule operations 21000 20 schedule-mixed schedule-unfused
            schedule-pieces)
random_test(operations-nvrtc schedule operations 22000 2 nvrtc)
random_test(operations-cpu cpu operations 23000 1 cpu cpu-large cpu-unfused cpu-pieces)
random_test(operations-avx2 avx2 operations 25000 1 avx2)
random_test(operations-sse2 sse2 operations 26000 1 sse2)
random_test(operations-portable portable operations 27000 1 portable)
random_test(operations-cuda cuda operations 28000 16 cuda cuda-unfused cuda-large cuda-pieces)
random_test(operations-gl gl operations 29000 2 gl gl-pieces)

random_test(limits-check check 31000 12 check-limits schedule schedule-limits)
random_test(limits-operations schedule operations 32000 4 check-limits schedule-limits)
random_test(limits-cpu cpu 33000 1 cpu cpu-limits)
random_test(limits-gl gl 34000 1 gl gl-limits)
random_test(limits-cuda cuda operations 35000 4 cuda cuda-limits)

random_test(blocks-schedule schedule blocks 11000 40 schedule)
random_test(blocks-nvrtc schedule blocks 12000 8 nvrtc)
random_test(blocks-cpu cpu blocks 13000 4 cpu cpu-threads)
random_test(blocks-clang cpu blocks 14000 1 clang)
random_test(blocks-avx2 avx2 blocks 15000 1 avx2)
random_test(blocks-sse2 sse2 blocks 16000 1 sse2)
random_test(blocks-portable portable blocks 17000 1 portable)
random_test(blocks-cuda cuda blocks 18000 40 cuda)
random_test(blocks-gl gl warpless 19000 4 gl)
