function(glsl_test topic)
  brook_c_test(glsl/${topic} SOURCES ${topic}.c CONFIGS ${ARGN})
  target_link_libraries(test_glsl_${topic} PRIVATE language_support)
  target_compile_definitions(test_glsl_${topic} PRIVATE FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

glsl_test(text)
glsl_test(blocks check gl)
glsl_test(streams check gl)

brook_test(glsl/valid COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/valid.sh $<TARGET_FILE:brook>
           ${CMAKE_CURRENT_SOURCE_DIR}/blocks.br ${CMAKE_CURRENT_SOURCE_DIR}/streams.br
           ${PROJECT_SOURCE_DIR}/tests/language/facts.br ${PROJECT_SOURCE_DIR}/tests/groups/kernels.br)
