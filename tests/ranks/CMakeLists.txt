brook_c_test(ranks/slabs SOURCES slabs.c job.c CONFIGS schedule-mixed cuda-sized)
target_compile_definitions(test_ranks_slabs PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")
brook_test(ranks/slabs SLOW COMMAND test_ranks_slabs CONFIGS cpu gl ENVIRONMENT BROOK_DEBUG=)
