brook_add_program(example_pi SOURCES pi.br)
brook_add_program(example_life SOURCES life.br)
brook_add_program(example_words SOURCES words.br)

add_executable(example_saxpy saxpy.c)
target_link_libraries(example_saxpy PRIVATE brook_static)

add_executable(example_clusters clusters.c)
target_link_libraries(example_clusters PRIVATE brook_static)

add_executable(example_compiled compiled/main.c)
brook_add_kernels(example_compiled compiled/statistics.br STATIC)

find_package(PNG QUIET)
if(PNG_FOUND)
  add_library(edges_host STATIC edges/main.c edges/picture.c edges/plain.c)
  target_link_libraries(edges_host PRIVATE PNG::PNG brook_static)
  set_source_files_properties(edges/plain.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno")
  brook_add_program(example_edges SOURCES edges/edges.br edges/scene.br
                    LIBRARIES edges_host PNG::PNG ZLIB::ZLIB)
else()
  message(STATUS "libpng's headers were not found, so the example `edges` is left out")
endif()
