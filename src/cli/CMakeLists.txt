# What .br programs call. It is apart from libbrook because it prints and exits.
file(GLOB runtime_sources CONFIGURE_DEPENDS ../host/runtime/*.c)
add_library(brook_host STATIC ${runtime_sources})
target_link_libraries(brook_host PRIVATE brook_internal)
set_target_properties(brook_host PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB command_sources CONFIGURE_DEPENDS *.c module/*.c roofline/*.c ../host/*.c)
list(FILTER command_sources EXCLUDE REGEX "/(main|brcc)\\.c$")
add_library(brook_commands STATIC ${command_sources})
target_link_libraries(brook_commands PUBLIC brook_internal)
add_executable(brook main.c)
add_executable(brcc brcc.c)
foreach(command brook brcc)
  target_link_libraries(${command} PRIVATE brook_commands)
  add_dependencies(${command} brook_host brook_cudart)
  set_target_properties(${command} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
add_executable(Brook::command ALIAS brook)

file(RELATIVE_PATH include_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH library_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(sanitizer_flags "")
if(BROOK_SANITIZE)
  set(sanitizer_flags
      "-fsanitize=${BROOK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer")
endif()
target_compile_definitions(brook_commands PRIVATE
  "BR_INCLUDE_FROM_BIN=\"${include_from_bin}\""
  "BR_LIBRARY_FROM_BIN=\"${library_from_bin}\""
  "BR_SANITIZER_FLAGS=\"${sanitizer_flags}\"")

# What `--mpi` gives the C compiler, as lists of C strings.
function(as_strings variable)
  set(text "")
  foreach(word ${ARGN})
    string(REGEX REPLACE "([\\\"])" "\\\\\\1" word "${word}")
    string(APPEND text "\"${word}\", ")
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()
set(has_mpi 0)
if(TARGET brook_mpi)
  set(has_mpi 1)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_folders)
  list(REMOVE_ITEM mpi_folders -isystem/usr/include)
  list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)
  as_strings(mpi_compiler_words ${mpi_folders} ${mpi_definitions})
  separate_arguments(mpi_link UNIX_COMMAND "${MPI_C_LINK_FLAGS}")
  foreach(library ${MPI_C_LIBRARIES})
    get_filename_component(folder ${library} DIRECTORY)
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND mpi_link -Wl,-rpath,${folder})
    endif()
  endforeach()
  as_strings(mpi_linker_words ${mpi_link} ${MPI_C_LIBRARIES})
  add_dependencies(brook brook_mpi)
endif()
file(CONFIGURE OUTPUT generated/mpi_options.h CONTENT "#define BR_HAS_MPI @has_mpi@
#define BR_MPI_COMPILER_WORDS @mpi_compiler_words@
#define BR_MPI_LINKER_WORDS @mpi_linker_words@
" @ONLY)
set_source_files_properties(mpi.c PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

# With its own copy of the headers, a build folder works wherever it is moved.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/brook/*.h ${PROJECT_SOURCE_DIR}/include/brook/*.hpp)
foreach(header ${public_headers})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
set(shims ${PROJECT_BINARY_DIR}/include/brook/shims)
include(../host/shims.cmake)
