set(here ${CMAKE_CURRENT_SOURCE_DIR})

brook_c_test(files/streams SOURCES boxes.c loading.c samples.c saving.c
             CONFIGS cpu cuda)
target_link_libraries(test_files_streams PRIVATE api_fixture)
brook_test(files/streams SLOW COMMAND test_files_streams CONFIGS check schedule cpu-pieces gl)

add_executable(files_convert convert.c)
target_link_libraries(files_convert PRIVATE brook_static)
target_compile_definitions(files_convert PRIVATE TYPES_PATH="${here}/types.br")
brook_test(files/numpy CONFIGS check ENVIRONMENT CONVERT=$<TARGET_FILE:files_convert>
           COMMAND sh ${here}/../interop/python.sh ${PROJECT_BINARY_DIR} numpy ${here}/test_npy.py)

brook_add_program(files_pipeline SOURCES pipeline.br)
set(pipeline bash ${here}/pipeline.sh ${CMAKE_CURRENT_BINARY_DIR}/files_pipeline)
set(probe PROBE=$<TARGET_FILE:device_probe>)
# A row has 4000 bytes.
brook_test(files/capped COMMAND ${pipeline} 1000 CONFIGS cpu cuda
           ENVIRONMENT ${probe} BROOK_MEMORY=1M)
# The sanitizers reserve far more address space than this.
if(NOT BROOK_SANITIZE)
  brook_test(files/beyond_memory SLOW COMMAND ${pipeline} 150000 150000 CONFIGS cpu
             ENVIRONMENT ${probe} BROOK_THREADS=2)
endif()
if(TARGET brook_mpi)
  brook_add_program(files_pipeline_on_ranks SOURCES pipeline.br OPTIONS --mpi)
  set(on_ranks ${probe} ON_RANKS=${CMAKE_CURRENT_BINARY_DIR}/files_pipeline_on_ranks)
  brook_test(files/ranks COMMAND ${pipeline} 1000 CONFIGS cpu cuda
             ENVIRONMENT ${on_ranks} BROOK_MEMORY=1M)
  brook_test(files/ranks_in_memory SLOW COMMAND ${pipeline} 2000 CONFIGS cpu ENVIRONMENT ${on_ranks})
  brook_test(files/ranks_with_scratch SLOW COMMAND ${pipeline} 2000 CONFIGS cpu
             ENVIRONMENT ${on_ranks} BROOK_MEMORY=1M BROOK_DEBUG=host=1500000)
endif()
