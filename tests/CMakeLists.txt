add_library(test_ranks STATIC support/ranks.c)
target_link_libraries(test_ranks PRIVATE brook_internal)
if(TARGET brook_mpi)
  target_compile_definitions(test_ranks PRIVATE HAVE_MPI)
  target_link_libraries(test_ranks PRIVATE brook_mpi)
endif()

add_library(test_support STATIC support/test.c)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC test_ranks brook_internal)

# Where there is NVRTC, the interpreted GPU schedules are also compiled by it.
option(BROOK_REQUIRE_NVRTC "Have tests use NVRTC even if CMake does not find it" OFF)
find_library(NVRTC_LIBRARY NAMES libnvrtc.so.13 libnvrtc.so.12 nvrtc
             PATHS ENV LD_LIBRARY_PATH $ENV{CUDA_HOME}/lib64 /usr/local/cuda/lib64 /opt/cuda/lib64)
set(with_nvrtc "")
if(NVRTC_LIBRARY OR BROOK_REQUIRE_NVRTC)
  set(with_nvrtc ,nvrtc=1)
endif()

# Mesa's software renderer compiles twice as fast without LLVM's optimiser. Tests that compute much
# or probe arithmetic turn it on again.
set(plain_shaders GALLIVM_PERF=nopt)
set(optimise_shaders GALLIVM_PERF=)

# Each configuration is a device and the settings to run it with; see docs/testing.md.
set(config_check BROOK_DEVICE=check)
set(config_schedule BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu,size=large${with_nvrtc})
set(config_schedule-mixed BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu,order=mixed)
set(config_schedule-portable BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu,portable=1,order=mixed,size=large)
set(config_cpu BROOK_DEVICE=cpu)
set(config_cpu-unfused BROOK_DEVICE=cpu BROOK_FUSE=0)
set(config_cpu-pieces BROOK_DEVICE=cpu BROOK_DEBUG=pieces=3,size=large,index=64)
set(config_cpu-moving BROOK_DEVICE=auto BROOK_DEBUG=gpu=check,moves=7)
set(config_avx2 BROOK_DEVICE=cpu BROOK_DEBUG=simd=avx2)
set(config_sse2 BROOK_DEVICE=cpu BROOK_DEBUG=simd=sse2)
set(config_portable BROOK_DEVICE=cpu BROOK_DEBUG=simd=portable)
set(config_cuda BROOK_DEVICE=cuda BROOK_DEBUG=size=large)
set(config_cuda-sized BROOK_DEVICE=cuda)
set(config_cuda-unfused BROOK_DEVICE=cuda BROOK_FUSE=0)
set(config_cuda-pieces BROOK_DEVICE=cuda BROOK_DEBUG=pieces=3,size=large,index=64)
set(config_gl BROOK_DEVICE=gl BROOK_DEBUG=size=large)
set(config_gl-unfused BROOK_DEVICE=gl BROOK_FUSE=0)
set(config_gl-pieces BROOK_DEVICE=gl BROOK_DEBUG=pieces=3,size=large,index=64)
set(config_gl-banks BROOK_DEVICE=gl BROOK_DEBUG=size=large,storage=131072)
set(config_gl-full BROOK_DEVICE=gl BROOK_DEBUG=size=large TEST_FULL_SIZES=1 ${optimise_shaders})
set(MAIN_CONFIGS check schedule cpu cpu-unfused cuda cuda-unfused gl)
set(ALL_CONFIGS ${MAIN_CONFIGS} cpu-pieces avx2 sse2 portable cuda-pieces gl-unfused gl-pieces)

# brook_test(NAME [SLOW] COMMAND word... [CONFIGS config...] [ENVIRONMENT setting...])
# Adds the test NAME, or NAME/config for each configuration. Exit status 77 means skipped.
# A SLOW test runs only with `make test-all`.
function(brook_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW" "" "COMMAND;CONFIGS;ENVIRONMENT")
  set(only_with "")
  if(arg_SLOW)
    set(only_with CONFIGURATIONS all)
  endif()
  if(NOT arg_CONFIGS)
    set(arg_CONFIGS once)
  endif()
  foreach(config ${arg_CONFIGS})
    string(REGEX REPLACE "/once$" "" test ${name}/${config})
    string(REGEX REPLACE "-.*" "" label ${config})
    set(environment BROOK_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache BROOK_FUSE= BROOK_DEBUG=
                    BROOK_LIMITS= MESA_SHADER_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache-mesa
                    ${plain_shaders} ${config_${config}} ${arg_ENVIRONMENT})
    add_test(NAME ${test} ${only_with} COMMAND ${arg_COMMAND})
    set_tests_properties(${test} PROPERTIES
      ENVIRONMENT "${environment}" LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endfunction()

# brook_c_test(NAME SOURCES file... [CONFIGS config...] [ENVIRONMENT setting...])
function(brook_c_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CONFIGS;ENVIRONMENT")
  string(MAKE_C_IDENTIFIER test_${name} program)
  add_executable(${program} ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE test_support)
  brook_test(${name} COMMAND ${program} CONFIGS ${arg_CONFIGS} ENVIRONMENT ${arg_ENVIRONMENT})
endfunction()

# brook_fixture(NAME KERNELS [SOURCE...]): a library of api/fixture.h and api/scratch.h, whose module
# is the file KERNELS of this folder.
function(brook_fixture name kernels)
  set(api ${PROJECT_SOURCE_DIR}/tests/api)
  add_library(${name} STATIC ${api}/fixture.c ${api}/scratch.c ${ARGN})
  target_include_directories(${name} PUBLIC ${api})
  target_link_libraries(${name} PUBLIC test_support)
  target_compile_definitions(${name} PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/${kernels}")
endfunction()

if(TARGET octave_package)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bindings/octave/tests octave)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
