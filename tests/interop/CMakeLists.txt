set(here ${CMAKE_CURRENT_SOURCE_DIR})

brook_fixture(interop_fixture kernels.br products.c tensors.c)

function(interop_test name)
  brook_c_test(interop/${name} SOURCES ${name}.c ${ARGN})
  target_link_libraries(test_interop_${name} PRIVATE interop_fixture)
endfunction()

interop_test(import CONFIGS check schedule-mixed cpu cpu-moving cuda)
interop_test(export CONFIGS check schedule-mixed cpu cpu-moving cuda gl)
interop_test(matmul CONFIGS check cuda)
interop_test(large_products CONFIGS cpu cuda)
brook_test(interop/import SLOW COMMAND test_interop_import CONFIGS cpu-pieces gl)
brook_test(interop/matmul SLOW COMMAND test_interop_matmul CONFIGS schedule cpu cpu-pieces gl)

# Every processor of the family runs these kernels, which only the narrowest vectors would accept.
interop_test(openblas CONFIGS cpu ENVIRONMENT OPENBLAS_CORETYPE=Prescott)

# The program is linked with the mock under both names, so Brook opens that in their place.
foreach(mock cuda.1 cublas.13)
  get_filename_component(name ${mock} NAME_WE)
  string(REGEX REPLACE ".*\\." "" version ${mock})
  add_library(interop_mock_${name} SHARED mock_${name}.c)
  target_include_directories(interop_mock_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src
                             ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(interop_mock_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mocks)
endforeach()
target_sources(interop_mock_cuda PRIVATE mock_cuda_rest.c)
target_link_libraries(interop_mock_cublas PRIVATE interop_mock_cuda)
interop_test(on_mock_gpu ENVIRONMENT BROOK_DEVICE=cuda:1)
target_link_libraries(test_interop_on_mock_gpu PRIVATE interop_mock_cuda interop_mock_cublas)
# This has the mocks found before a toolkit in LD_LIBRARY_PATH.
target_link_options(test_interop_on_mock_gpu PRIVATE LINKER:--disable-new-dtags)

foreach(header dlpack cblas cublas)
  brook_test(interop/declarations/${header}
             COMMAND sh ${here}/declarations.sh ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR} ${header})
endforeach()

# Python cannot load a library that was built with sanitizers.
if(NOT BROOK_SANITIZE)
  function(python_test package)
    brook_test(interop/${package} CONFIGS ${ARGN} ENVIRONMENT CC=${CMAKE_C_COMPILER}
               COMMAND sh ${here}/python.sh $<TARGET_FILE_DIR:brook_shared> ${package}
                       ${here}/test_${package}.py)
  endfunction()
  python_test(numpy check cpu cuda)
  python_test(torch cuda)
  python_test(cupy cuda)
endif()
