brook_c_test(loops SOURCES products.c patterns.c support.c ../api/fixture.c
             CONFIGS schedule cpu-pieces cuda cuda-unfused cuda-pieces)
target_include_directories(test_loops PRIVATE ../api)
target_compile_definitions(test_loops PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")

# Tiled code is slow to compile, so the other configurations take one case of each kind.
brook_test(loops/few COMMAND test_loops gathers_clamp_on_every_axis convolution_of_a_line transposes
           CONFIGS schedule-portable cpu cpu-unfused sse2 gl)
brook_test(loops/whole COMMAND test_loops flat_storage_clamps_only_at_its_end
           maps_fuse_before_and_after_in_place CONFIGS cpu)

brook_c_test(loops/gpu SOURCES gpu_tiles.c support.c ../api/fixture.c ../api/scratch.c
             CONFIGS schedule-portable cuda cuda-pieces)
target_include_directories(test_loops_gpu PRIVATE ../api)
target_compile_definitions(test_loops_gpu
                           PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/gpu_kernels.br")
brook_test(loops/gpu-few COMMAND test_loops_gpu loads_are_wide_only_if_aligned_and_unclamped
           short_forms_of_roots_keep_every_bit CONFIGS schedule)
