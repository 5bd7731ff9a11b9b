brook_add_program(test_plan_long_loops SOURCES long_loops.br)
brook_test(plan/long_loops COMMAND test_plan_long_loops CONFIGS cpu)
brook_c_test(plan/hash SOURCES hash.c)
