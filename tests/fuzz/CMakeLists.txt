set(examples ${PROJECT_SOURCE_DIR}/examples)
set(example_readers common/lines.c automata/rle.c automata/rule.c cg/market.c cg/matrix.c
                    mjpeg/y4m.c molecules/atoms.c nonce/header.c raytracer/obj.c
                    raytracer/polygons.c)
list(TRANSFORM example_readers PREPEND ${examples}/)
set_source_files_properties(${example_readers} PROPERTIES
                            COMPILE_DEFINITIONS "free=fuzz_free;fclose=fuzz_close")

set(octave ${PROJECT_SOURCE_DIR}/bindings/octave/src)
set(octave_parser lex.c parse_expression.c parse_statement.c)
list(TRANSFORM octave_parser PREPEND ${octave}/arrayfun/)

add_executable(test_fuzz main.c confine.c formats.c readers.c sources.c ${example_readers}
                         ${octave_parser})
target_include_directories(test_fuzz PRIVATE octave ${octave} ${examples} ${examples}/common)
target_link_libraries(test_fuzz PRIVATE brook_commands)
foreach(function br_command_run br_compiler_command br_read_file stat br_cache_load
                 br_arena_alloc)
  target_link_options(test_fuzz PRIVATE LINKER:--wrap=${function})
endforeach()

if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
  target_compile_definitions(test_fuzz PRIVATE WITH_LIBFUZZER)
  target_link_options(test_fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(test_fuzz PRIVATE -O0) # It takes longer to compile than to run.
  file(GLOB cases CONFIGURE_DEPENDS cases/*/*)
  brook_test(fuzz/cases COMMAND test_fuzz ${cases})
endif()
