if(NOT TARGET brook_mpi OR NOT MPIEXEC_EXECUTABLE)
  brook_test(mpi COMMAND sh -c "echo 'SKIPPED: MPI was not found' && exit 77")
  return()
endif()

# ranks_test(NAME RANKS PROGRAM [SLOW] [ARGUMENTS word...] CONFIGS config... [ENVIRONMENT setting...])
function(ranks_test name ranks program)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ARGUMENTS;CONFIGS;ENVIRONMENT")
  brook_test(mpi/${name}-on-${ranks} ${arg_UNPARSED_ARGUMENTS} CONFIGS ${arg_CONFIGS}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on.sh ${ranks} $<TARGET_FILE:${program}>
                     ${arg_ARGUMENTS}
             ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE} ${arg_ENVIRONMENT})
endfunction()

add_executable(test_mpi_application application.c)
target_link_libraries(test_mpi_application PRIVATE api_fixture brook_mpi)
ranks_test(application 3 test_mpi_application CONFIGS cpu cuda
           ARGUMENTS --except a_second_thread_needs_more_than_funnelling)
ranks_test(long-messages 2 test_mpi_application SLOW CONFIGS cpu
           ARGUMENTS long_messages_go_in_pieces ENVIRONMENT TEST_FULL_SIZES=1)

brook_add_program(test_mpi_program SOURCES program.br OPTIONS --mpi -O0)
set(tools BROOK=$<TARGET_FILE:brook> PROGRAM=${CMAKE_CURRENT_BINARY_DIR}/test_mpi_program
          APPLICATION=$<TARGET_FILE:test_mpi_application> PROBE=$<TARGET_FILE:device_probe>
          MPIEXEC=${MPIEXEC_EXECUTABLE})
set(script ${CMAKE_CURRENT_SOURCE_DIR}/programs.sh)
brook_test(mpi/results COMMAND ${script} results CONFIGS cpu cuda ENVIRONMENT ${tools})
set(slow_if_sanitized "")
if(BROOK_SANITIZE)
  set(slow_if_sanitized SLOW)
endif()
foreach(part endings compiling building)
  brook_test(mpi/${part} ${slow_if_sanitized} COMMAND ${script} ${part} CONFIGS cpu
             ENVIRONMENT ${tools})
endforeach()

brook_test(mpi/benchmark SLOW CONFIGS cpu
           COMMAND ${PROJECT_SOURCE_DIR}/bench/mpi/scaling.py --brook $<TARGET_FILE:brook>
                   --ranks 1 3 --shrink 64 --turns 1 ENVIRONMENT OMPI_MCA_mpi_yield_when_idle=1)

# The other suites. Each runs in full on 1, 2 and 3 ranks among the slow tests, and in the first
# configuration given on `usual` ranks every time, unless that is 0 or this is a sanitized build.
set(config_schedule-large BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu,size=large)
function(suite_on_ranks name usual)
  string(MAKE_C_IDENTIFIER test_${name} program)
  foreach(ranks 1 2 3)
    foreach(config ${ARGN})
      set(pace SLOW)
      if(ranks EQUAL usual AND config STREQUAL ARGV2)
        set(pace ${slow_if_sanitized})
      endif()
      ranks_test(${name} ${ranks} ${program} ${pace} CONFIGS ${config})
    endforeach()
  endforeach()
  ranks_test(${name} 3 ${program} SLOW CONFIGS cuda)
endfunction()

suite_on_ranks(api/order 2 cpu schedule-large)
suite_on_ranks(api/shapes 0 cpu schedule-large)
suite_on_ranks(api/reductions 1 cpu schedule-large)
suite_on_ranks(api/wrap 3 schedule-large cpu)
suite_on_ranks(api/grid 2 schedule-large cpu)
suite_on_ranks(api/resizing 3 schedule-large cpu)
suite_on_ranks(api/views 3 schedule-large cpu)
suite_on_ranks(api/outputs 3 schedule-large cpu)
suite_on_ranks(api/operators 0 schedule-large cpu)
suite_on_ranks(api/refusals 2 cpu)
suite_on_ranks(operations/reductions 3 schedule-large cpu)
suite_on_ranks(operations/scans 2 schedule-large cpu)
suite_on_ranks(operations/filters 3 schedule-large cpu)
suite_on_ranks(operations/scatters 2 schedule-large cpu)
suite_on_ranks(operations/promises 0 schedule-large)
suite_on_ranks(stencils/edges 3 schedule-large)
suite_on_ranks(stencils/fields 0 schedule-large cpu-pieces)
suite_on_ranks(loops 0 schedule-large)
suite_on_ranks(groups 0 schedule-large)
suite_on_ranks(sort/streams 3 cpu)
suite_on_ranks(sort/orders 0 cpu)
suite_on_ranks(array/values 0 schedule-large)

# random_on_ranks(NAME MODE RANKS FIRST_SEED COUNT LABEL VARIANT...), and ten times as many slowly.
function(random_on_ranks name mode ranks first count label)
  math(EXPR next "${first} + ${count}")
  math(EXPR more "10 * ${count}")
  if(BROOK_SANITIZE)
    math(EXPR count "(${count} + 3) / 4")
  endif()
  ranks_test(random-${name} ${ranks} test_random CONFIGS ${label}
             ARGUMENTS ${mode} ${first} ${count} ${ARGN})
  ranks_test(random-${name}-more ${ranks} test_random SLOW CONFIGS ${label}
             ARGUMENTS ${mode} ${next} ${more} ${ARGN})
endfunction()

set(large schedule-large schedule-large-ranks)
random_on_ranks(maps "" 1 3000 1 cpu cpu cpu-ranks)
random_on_ranks(maps "" 2 3002 1 cpu cpu cpu-ranks cpu-threads-ranks)
random_on_ranks(maps "" 3 61000 8 schedule schedule schedule-ranks schedule-unfused-ranks)
random_on_ranks(operations operations 2 62000 2 schedule ${large})
random_on_ranks(operations operations 3 63000 2 schedule ${large})
random_on_ranks(stencils stencils 3 64000 2 schedule ${large})
ranks_test(random-capped 3 test_random SLOW CONFIGS schedule
           ARGUMENTS operations 8 22 schedule-capped-ranks)
foreach(mode maps operations stencils loops)
  string(REPLACE maps "" word ${mode})
  random_on_ranks(${mode} "${word}" 3 65000 4 cuda cuda cuda-ranks cuda-large-ranks)
endforeach()
