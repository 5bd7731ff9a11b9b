add_library(sort_oracle STATIC oracle.c)
target_link_libraries(sort_oracle PUBLIC api_fixture)

function(sort_test name)
  brook_c_test(sort/${name} SOURCES ${name}.c ${ARGN} ENVIRONMENT ${optimise_shaders})
  target_link_libraries(test_sort_${name} PRIVATE sort_oracle)
endfunction()

# NVRTC takes seconds for each set of types, so it sees only those of sort/streams.
set(config_schedule-only BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu)
set(config_schedule-wide BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu,size=large,index=64)
set(config_schedule-portable-wide BROOK_DEVICE=check
    BROOK_DEBUG=schedule=gpu,portable=1,size=large,index=64)

sort_test(orders CONFIGS check schedule-only schedule-portable cpu portable cuda cuda-unfused gl
          cuda-pieces)
brook_test(sort/orders CONFIGS schedule-wide schedule-portable-wide
           COMMAND test_sort_orders large_tiles_fill_up_too)
brook_test(sort/orders CONFIGS gl-banks COMMAND test_sort_orders large_tiles_fill_up_too
           ENVIRONMENT ${optimise_shaders})
sort_test(streams CONFIGS ${MAIN_CONFIGS} schedule-portable cpu-pieces cuda-pieces)
sort_test(large CONFIGS cpu cuda cuda-unfused cuda-pieces)
brook_test(sort/large SLOW COMMAND test_sort_large CONFIGS gl-full)
sort_test(chain CONFIGS check cuda)
sort_test(huge CONFIGS cuda)
