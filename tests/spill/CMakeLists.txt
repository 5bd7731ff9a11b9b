brook_c_test(spill/streams SOURCES eviction.c operations.c support.c
             CONFIGS check schedule-mixed cpu cuda cuda-sized)
target_include_directories(test_spill_streams PRIVATE ../api)
target_link_libraries(test_spill_streams PRIVATE api_fixture)
brook_test(spill/some COMMAND test_spill_streams maps_flow a_scan_flows
           idle_streams_make_room_and_come_back CONFIGS gl)
brook_test(spill/streams SLOW COMMAND test_spill_streams
           CONFIGS schedule schedule-portable cpu-pieces cpu-unfused sse2 gl)

brook_c_test(spill/large SOURCES large.c CONFIGS cuda)
target_include_directories(test_spill_large PRIVATE ../api)
target_link_libraries(test_spill_large PRIVATE api_fixture)
brook_test(spill/large SLOW COMMAND test_spill_large CONFIGS cpu)
