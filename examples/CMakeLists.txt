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
add_subdirectory(common)
add_custom_target(applications)

# brook_add_application(NAME SOURCES file... [LIBRARIES library...])
# Adds the program example_NAME, made of .br and .c files and examples/common.
function(brook_add_application name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(c_files ${arg_SOURCES})
  list(FILTER c_files INCLUDE REGEX "\\.c$")
  list(FILTER arg_SOURCES EXCLUDE REGEX "\\.c$")
  if(PNG_FOUND)
    list(APPEND arg_LIBRARIES PNG::PNG ZLIB::ZLIB)
  endif()
  add_library(${name}_host STATIC ${c_files})
  target_link_libraries(${name}_host PRIVATE example_common ${arg_LIBRARIES})
  list(FILTER c_files INCLUDE REGEX "plain\\.c$")
  set_source_files_properties(${c_files} PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno")
  brook_add_program(example_${name} SOURCES ${arg_SOURCES}
                    LIBRARIES ${name}_host example_common ${arg_LIBRARIES})
  add_dependencies(applications example_${name})
endfunction()

if(PNG_FOUND)
  brook_add_application(edges SOURCES edges/edges.br edges/scene.br edges/main.c edges/picture.c
                                      edges/plain.c)
else()
  message(STATUS "libpng's headers were not found, so the example `edges` is left out")
endif()

# They are included, so that all programs are built in one folder.
file(GLOB applications CONFIGURE_DEPENDS */application.cmake)
foreach(application ${applications})
  include(${application})
endforeach()
