add_library(language_support STATIC harness.c)
target_link_libraries(language_support PUBLIC test_support)
target_compile_definitions(language_support PUBLIC HERE="${CMAKE_CURRENT_SOURCE_DIR}")

# These tests make single calls, so most skip the configurations that only change the plan.
set(configs check schedule cpu cuda gl)
set(every_simd ${configs} avx2 sse2 portable)

function(language_test topic)
  brook_c_test(language/${topic} SOURCES ${topic}.c CONFIGS ${ARGN})
  target_link_libraries(test_language_${topic} PRIVATE language_support)
endfunction()

language_test(facts ${configs})
language_test(like_c ${every_simd})
language_test(streams ${ALL_CONFIGS})
language_test(outputs ${configs})
language_test(indices ${configs})
language_test(exact ${every_simd} ENVIRONMENT ${optimise_shaders})
language_test(accuracy ${every_simd} ENVIRONMENT ${optimise_shaders})
language_test(blocks check cpu cuda gl)
