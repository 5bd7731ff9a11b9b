set(here ${CMAKE_CURRENT_SOURCE_DIR})

brook_c_test(files/streams SOURCES boxes.c loading.c samples.c saving.c
             CONFIGS check cpu cuda)
target_include_directories(test_files_streams PRIVATE ../api)
target_link_libraries(test_files_streams PRIVATE api_fixture)
brook_test(files/streams SLOW COMMAND test_files_streams CONFIGS schedule cpu-pieces gl)

add_executable(files_convert convert.c)
target_link_libraries(files_convert PRIVATE brook_static)
target_compile_definitions(files_convert PRIVATE TYPES_PATH="${here}/types.br")
brook_test(files/numpy CONFIGS check ENVIRONMENT CONVERT=$<TARGET_FILE:files_convert>
           COMMAND sh ${here}/../interop/python.sh ${PROJECT_BINARY_DIR} numpy ${here}/test_numpy.py)
