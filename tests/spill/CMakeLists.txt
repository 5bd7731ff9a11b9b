brook_c_test(spill/streams SOURCES eviction.c operations.c support.c
             CONFIGS check cpu cuda cuda-sized)
target_link_libraries(test_spill_streams PRIVATE api_fixture)
brook_test(spill/most CONFIGS schedule-mixed COMMAND test_spill_streams --except
           stencils_flow_with_their_halos a_filter_flows_and_may_push_more_than_it_reads)
brook_test(spill/some CONFIGS gl COMMAND test_spill_streams
           idle_streams_make_room_and_come_back a_scan_flows)
brook_test(spill/streams SLOW COMMAND test_spill_streams
           CONFIGS schedule schedule-portable cpu-unfused sse2 gl)
brook_test(spill/most SLOW CONFIGS cpu-pieces COMMAND test_spill_streams --except
           the_stream_that_was_used_longest_ago_leaves_and_a_copy_is_only_dropped)

brook_c_test(spill/large SOURCES large.c CONFIGS cuda)
target_link_libraries(test_spill_large PRIVATE api_fixture)
brook_test(spill/large SLOW COMMAND test_spill_large CONFIGS cpu)
