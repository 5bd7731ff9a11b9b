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
target_include_directories(test_mpi_application PRIVATE ../api)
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
foreach(part endings compiling building)
  brook_test(mpi/${part} COMMAND ${script} ${part} CONFIGS cpu ENVIRONMENT ${tools})
endforeach()
