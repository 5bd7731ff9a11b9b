brook_fixture(groups_fixture kernels.br)
brook_c_test(groups SOURCES groups.c
             CONFIGS check schedule cpu cpu-pieces sse2 cuda cuda-pieces gl)
target_link_libraries(test_groups PRIVATE groups_fixture)

brook_test(groups/emit COMMAND brook emit --target=cuda ${CMAKE_CURRENT_SOURCE_DIR}/kernels.br)
set_tests_properties(groups/emit PROPERTIES
                     PASS_REGULAR_EXPRESSION "__launch_bounds__\\(24\\) run_look_up.*__syncthreads")
