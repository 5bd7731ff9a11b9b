add_executable(test_allocations allocations.c scenarios.c)
target_include_directories(test_allocations PRIVATE ../api)
target_compile_definitions(test_allocations PRIVATE
                           KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")
target_compile_options(test_allocations PRIVATE -O0) # It takes longer to compile than to run.
target_link_libraries(test_allocations PRIVATE api_fixture)
foreach(function malloc calloc realloc aligned_alloc strdup mmap pthread_create br_arena_alloc)
  target_link_options(test_allocations PRIVATE LINKER:--wrap=${function})
endforeach()
