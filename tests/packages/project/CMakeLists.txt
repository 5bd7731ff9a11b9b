# A user's project. It fetches Brook if BROOK_GIT is set, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.18)
project(Squares C)

if(BROOK_GIT)
  include(FetchContent)
  FetchContent_Declare(Brook GIT_REPOSITORY "${BROOK_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(Brook)
else()
  find_package(Brook 1.0 REQUIRED OPTIONAL_COMPONENTS mpi)
endif()

add_executable(squares main.c)
target_include_directories(squares PRIVATE include)
target_compile_definitions(squares PRIVATE FACTOR=2)
brook_add_kernels(squares squares.br)

add_library(kernels STATIC)
brook_add_kernels(kernels squares.br STATIC
                  OPTIONS -DFACTOR=3 "-I${PROJECT_SOURCE_DIR}/include")
add_executable(squares_static main.c)
target_link_libraries(squares_static kernels)

if(TARGET Brook::mpi)
  add_executable(squares_mpi main.c)
  target_link_libraries(squares_mpi PRIVATE kernels Brook::mpi)
endif()
