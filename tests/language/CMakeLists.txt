# These tests make single calls, so most skip the configurations that only change the plan.
set(configs check schedule cpu cuda)
set(every_simd ${configs} avx2 sse2 portable)

function(language_test topic)
  brook_c_test(language/${topic} SOURCES ${topic}.c harness.c CONFIGS ${ARGN})
  target_compile_definitions(test_language_${topic} PRIVATE HERE="${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

language_test(facts ${configs})
language_test(like_c ${every_simd})
language_test(streams ${ALL_CONFIGS})
language_test(exact ${every_simd})
language_test(accuracy ${every_simd})
