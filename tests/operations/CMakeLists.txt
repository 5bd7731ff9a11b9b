add_library(operations_fixture STATIC ../api/fixture.c operators.c)
target_include_directories(operations_fixture PUBLIC ../api)
target_link_libraries(operations_fixture PUBLIC test_support)
target_compile_definitions(operations_fixture
                           PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/kernels.br")

# operations_test(NAME config...) for the program NAME.c
function(operations_test name)
  brook_c_test(operations/${name} SOURCES ${name}.c CONFIGS ${ARGN})
  target_link_libraries(test_operations_${name} PRIVATE operations_fixture)
endfunction()

# Compiling takes most of the time, so the other configurations are left to the random programs.
foreach(name reductions scans filters scatters promises)
  operations_test(${name} check schedule-mixed schedule-portable cpu cuda cuda-unfused cuda-pieces gl)
  brook_test(operations/${name} SLOW COMMAND test_operations_${name} CONFIGS gl-full)
endforeach()
operations_test(fusion schedule-mixed cuda)
operations_test(huge cpu cuda)
operations_test(warnings check)
