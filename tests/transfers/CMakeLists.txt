brook_c_test(transfers/staging SOURCES staging.c mock_driver.c)
brook_c_test(transfers/flows SOURCES flows.c mock_driver.c)
target_link_libraries(test_transfers_flows PRIVATE api_fixture)

brook_fixture(transfers_fixture kernels.br)
brook_c_test(transfers/streams SOURCES streams.c CONFIGS cuda cuda-pieces)
target_link_libraries(test_transfers_streams PRIVATE transfers_fixture)

brook_add_program(test_transfers_memcpy SOURCES memcpy.cu LIBRARIES cudart_expect
                  OPTIONS -I${CMAKE_CURRENT_SOURCE_DIR}/../cudart)
brook_test(transfers/memcpy COMMAND ${CMAKE_CURRENT_BINARY_DIR}/test_transfers_memcpy CONFIGS cuda)
