add_executable(device_probe probe.c)
target_link_libraries(device_probe PRIVATE brook_static)
set(tools "PROBE=$<TARGET_FILE:device_probe>")
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(programs ${PROJECT_BINARY_DIR}/examples)

foreach(example compiled life pi saxpy words)
  brook_test(examples/${example}
    COMMAND bash ${here}/output_test.sh ${here}/${example}.out ${programs}/example_${example}
    CONFIGS check schedule cpu cuda gl ENVIRONMENT ${tools})
endforeach()
brook_test(examples/clusters
  COMMAND bash ${here}/output_test.sh ${here}/clusters.out ${programs}/example_clusters
  CONFIGS check cpu cuda ENVIRONMENT ${tools})

if(TARGET example_edges)
  find_package(PNG REQUIRED)
  add_executable(png_tool png_tool.c)
  target_link_libraries(png_tool PRIVATE PNG::PNG)
  list(APPEND tools "EDGES=${programs}/example_edges" "PNG_TOOL=$<TARGET_FILE:png_tool>")
endif()
set(edges_test bash ${here}/edges_test.sh)
brook_test(examples/edges-formats COMMAND ${edges_test} formats CONFIGS check cpu cuda
           ENVIRONMENT ${tools})
brook_test(examples/edges-formats SLOW COMMAND ${edges_test} formats CONFIGS schedule gl
           ENVIRONMENT ${tools})
brook_test(examples/edges-large COMMAND ${edges_test} large CONFIGS cpu cuda ENVIRONMENT ${tools})
brook_test(examples/edges-large SLOW COMMAND ${edges_test} large CONFIGS gl-full ENVIRONMENT ${tools})
brook_test(examples/edges-bad-input COMMAND ${edges_test} bad_input CONFIGS check
           ENVIRONMENT ${tools})

brook_test(setup COMMAND bash ${here}/setup_test.sh)
