set(here ${CMAKE_CURRENT_SOURCE_DIR})
foreach(name launches.br counts.br stops.br endings.br queues.cu)
  string(REGEX REPLACE "\\..*" "" program ${name})
  brook_add_program(test_trace_${program} SOURCES ${name})
endforeach()

# trace_test(CLASS config...) for a class of test_trace.py, which reads traces with Python's parser.
find_package(Python3 3.10 QUIET)
function(trace_test class)
  string(TOLOWER ${class} name)
  set(command ${Python3_EXECUTABLE} ${here}/test_trace.py ${class})
  if(NOT Python3_FOUND)
    set(command sh -c "echo 'skipped: there is no Python 3.10' && exit 77")
  endif()
  brook_test(trace/${name} COMMAND ${command} CONFIGS ${ARGN} ENVIRONMENT
             PROGRAMS=${CMAKE_CURRENT_BINARY_DIR} PROBE=$<TARGET_FILE:device_probe>)
endfunction()

trace_test(Launches cpu cuda gl)
trace_test(Endings cpu cuda gl)
trace_test(Queues check cuda)
trace_test(Stops schedule-mixed)
trace_test(Counts check)
trace_test(Files check)
