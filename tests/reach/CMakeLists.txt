brook_c_test(reach/proofs SOURCES boxes.c ranges.c forms.c support.c)
target_include_directories(test_reach_proofs PRIVATE ../random)
brook_c_test(reach/launches SOURCES launches.c forms.c support.c CONFIGS schedule-mixed cuda-sized)
brook_test(reach/launches SLOW COMMAND test_reach_launches CONFIGS schedule-portable cpu sse2 gl)
