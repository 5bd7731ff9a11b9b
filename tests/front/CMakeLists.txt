foreach(topic errors limits files unit damage)
  brook_c_test(front/${topic} SOURCES ${topic}.c compile.c)
  target_compile_definitions(test_front_${topic} PRIVATE TESTS="${PROJECT_SOURCE_DIR}/tests")
endforeach()
