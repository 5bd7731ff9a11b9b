add_executable(bench_random random.c)

add_executable(bench_split split.c)
target_link_libraries(bench_split PRIVATE brook_internal)

# run.py compiles the peers, for the machine that it runs on. This target gives them the
# project's warnings and an entry for clang-tidy.
file(GLOB peer_sources CONFIGURE_DEPENDS peers/*.c blocks/*.c)
add_library(bench_peers OBJECT EXCLUDE_FROM_ALL ${peer_sources})
target_compile_options(bench_peers PRIVATE -fopenmp)

add_library(bench_worker STATIC worker.c)
brook_add_program(bench_workloads SOURCES workloads.br operations.br stencils.br loops.br
                  LIBRARIES bench_worker)
brook_add_program(bench_footprint SOURCES footprint.br)
add_executable(bench_glsl glsl.c)
target_link_libraries(bench_glsl PRIVATE bench_worker brook_internal)

add_custom_target(bench_programs)
add_dependencies(bench_programs bench_random bench_workloads bench_footprint bench_glsl)
