add_library(front_support STATIC compile.c)
target_link_libraries(front_support PUBLIC test_support)
target_compile_definitions(front_support PUBLIC TESTS="${PROJECT_SOURCE_DIR}/tests")

foreach(topic errors limits files unit outputs blocks damage)
  brook_c_test(front/${topic} SOURCES ${topic}.c)
  target_link_libraries(test_front_${topic} PRIVATE front_support)
endforeach()
