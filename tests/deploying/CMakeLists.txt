set(here ${CMAKE_CURRENT_SOURCE_DIR})

brook_c_test(deploying/format SOURCES format.c)
target_compile_definitions(test_deploying_format PRIVATE FIXTURE_PATH="${here}/format1.brm")
