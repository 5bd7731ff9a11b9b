add_executable(bench_random random.c)

add_executable(bench_arrays arrays.c)
target_link_libraries(bench_arrays PRIVATE brook_internal)

add_executable(bench_spill spill.c)
target_link_libraries(bench_spill PRIVATE brook_internal)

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

add_library(bench_placement_common OBJECT placement/main.c placement/programs.c)
target_link_libraries(bench_placement_common PUBLIC brook_internal)
target_compile_definitions(bench_placement_common PRIVATE
                           KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/placement/kernels.br")
add_executable(bench_placement placement/real.c)
add_executable(bench_placement_simulated placement/simulated.c)
target_link_libraries(bench_placement PRIVATE bench_placement_common)
target_link_libraries(bench_placement_simulated PRIVATE bench_placement_common)
foreach(name br_device_open br_device_open_gpu br_device_may_exist br_calibration_find)
  target_link_options(bench_placement_simulated PRIVATE LINKER:--wrap=${name})
endforeach()

if(TARGET brook_mpi)
  add_subdirectory(mpi)
endif()
