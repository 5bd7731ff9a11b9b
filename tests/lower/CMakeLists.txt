brook_add_program(test_lower_locks SOURCES locks.cu)
brook_test(lower/locks COMMAND test_lower_locks CONFIGS schedule cpu sse2 cuda)
