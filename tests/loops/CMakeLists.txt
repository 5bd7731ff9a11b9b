brook_fixture(loops_fixture kernels.br support.c)
brook_c_test(loops SOURCES products.c patterns.c
             CONFIGS schedule cpu-pieces cuda cuda-unfused cuda-pieces)
target_link_libraries(test_loops PRIVATE loops_fixture)

# Tiled code is slow to compile, so the other configurations take one case of each kind.
brook_test(loops/few COMMAND test_loops gathers_clamp_on_every_axis convolution_of_a_line transposes
           CONFIGS schedule-portable cpu cpu-unfused sse2 gl)
brook_test(loops/whole COMMAND test_loops flat_storage_clamps_only_at_its_end
           maps_fuse_before_and_after_in_place CONFIGS cpu)

brook_fixture(loops_gpu_fixture gpu_kernels.br support.c)
brook_c_test(loops/gpu SOURCES gpu_tiles.c CONFIGS schedule-portable cuda cuda-pieces)
target_link_libraries(test_loops_gpu PRIVATE loops_gpu_fixture)
brook_test(loops/gpu-few COMMAND test_loops_gpu loads_are_wide_only_if_aligned_and_unclamped
           short_forms_of_roots_keep_every_bit CONFIGS schedule)
