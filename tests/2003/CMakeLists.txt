set(kernels KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")

add_executable(test_2003 calls.c)
target_link_libraries(test_2003 PRIVATE brook_static)
target_compile_definitions(test_2003 PRIVATE ${kernels})
brook_test(2003/calls COMMAND test_2003 CONFIGS check cpu cuda gl)
brook_test(2003/mistakes COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.sh $<TARGET_FILE:test_2003>
           CONFIGS check ENVIRONMENT ASAN_OPTIONS=detect_leaks=0) # It exits in mid-call.

brook_test(2003/c++ COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/as_cpp.sh ${CMAKE_C_COMPILER}
           $<TARGET_FILE:brook_static> CONFIGS check ENVIRONMENT "SANITIZE=${BROOK_SANITIZE}")
