brook_c_test(check/interpreter SOURCES reference.c grid.c block.c)
