add_executable(test_allocations allocations.c scenarios.c)
target_compile_definitions(test_allocations PRIVATE TESTS="${PROJECT_SOURCE_DIR}/tests")
target_compile_options(test_allocations PRIVATE -O0) # It takes longer to compile than to run.
target_link_libraries(test_allocations PRIVATE api_fixture)
foreach(function malloc calloc realloc aligned_alloc strdup mmap pthread_create br_arena_alloc)
  target_link_options(test_allocations PRIVATE LINKER:--wrap=${function})
endforeach()

# `make harden` runs all devices and manners.
brook_test(hardening/some-allocations COMMAND test_allocations CONFIGS check
           ENVIRONMENT TEST_MANNER=once TEST_SCENARIO=arrays TEST_STEP=8)
brook_test(hardening/allocations SLOW COMMAND test_allocations CONFIGS check schedule-mixed
           ENVIRONMENT TEST_MANNER=once)
