brook_c_test(groups SOURCES groups.c ../api/fixture.c
             CONFIGS check schedule cpu cpu-pieces sse2 cuda cuda-pieces gl)
target_include_directories(test_groups PRIVATE ../api)
target_compile_definitions(test_groups PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")

brook_test(groups/emit COMMAND brook emit --target=cuda ${CMAKE_CURRENT_SOURCE_DIR}/kernels.br)
set_tests_properties(groups/emit PROPERTIES
                     PASS_REGULAR_EXPRESSION "__launch_bounds__\\(24\\) run_look_up.*__syncthreads")
