# scaling.py compiles both sides, for the machine that it runs on. This target gives the C files the
# project's warnings and an entry for clang-tidy.
add_library(bench_mpi_sides OBJECT EXCLUDE_FROM_ALL by_hand.c harness.c)
target_link_libraries(bench_mpi_sides PRIVATE MPI::MPI_C)
