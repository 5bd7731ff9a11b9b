brook_c_test(roofline/model SOURCES model.c calibrations.c plot.c)
target_link_libraries(test_roofline_model PRIVATE brook_commands)

add_executable(test_roofline_measuring measuring.c)
target_link_libraries(test_roofline_measuring PRIVATE test_support)
brook_test(roofline/measuring COMMAND test_roofline_measuring CONFIGS cpu cuda)
brook_test(roofline/measuring SLOW COMMAND test_roofline_measuring CONFIGS gl)

add_executable(roofline_store store.c)
target_link_libraries(roofline_store PRIVATE brook_internal)
brook_test(roofline/command COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/command.sh
           ENVIRONMENT BROOK_DEVICE=check BUILD=${PROJECT_BINARY_DIR} STORE=$<TARGET_FILE:roofline_store>)
