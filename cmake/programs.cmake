# brook_add_program(NAME SOURCES file... [LIBRARIES library...] [OPTIONS word...])
# Adds the target NAME, which builds ${CMAKE_CURRENT_BINARY_DIR}/NAME with `brook build`.
# A library is a CMake target, a path, or a name for -l. The program is built again when Brook
# changes, or a source, or a header in the folder of one.
function(brook_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;OPTIONS")
  set(words -g -Wall -Wextra)
  if(BROOK_WERROR)
    list(APPEND words -Werror)
  endif()
  list(APPEND words ${arg_OPTIONS})
  set(inputs brook brook_host brook_cudart brook_static)
  if("--mpi" IN_LIST arg_OPTIONS)
    list(APPEND inputs brook_mpi)
  endif()

  foreach(source ${arg_SOURCES})
    get_filename_component(source ${source} ABSOLUTE)
    get_filename_component(folder ${source} DIRECTORY)
    file(GLOB headers ${folder}/*.h ${folder}/*.brh ${folder}/*.cuh)
    list(APPEND words ${source})
    list(APPEND inputs ${source} ${headers})
  endforeach()

  foreach(library ${arg_LIBRARIES})
    if(TARGET ${library})
      set(folders "$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>")
      list(APPEND words "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
                        $<TARGET_LINKER_FILE:${library}>)
      list(APPEND inputs $<TARGET_LINKER_FILE:${library}>)
    elseif(library MATCHES "^[-/]")
      list(APPEND words ${library})
    else()
      list(APPEND words -l${library})
    endif()
  endforeach()

  # Ninja cannot have a file and a target of one name, so a stamp stands for the program.
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${program}.stamp
    COMMAND ${CMAKE_COMMAND} -E env BROOK_CC=${CMAKE_C_COMPILER}
            $<TARGET_FILE:brook> build ${words} -o ${program}
    COMMAND ${CMAKE_COMMAND} -E touch ${program}.stamp
    DEPENDS ${inputs}
    COMMENT "Building Brook program ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${program}.stamp)
  set_property(DIRECTORY APPEND PROPERTY ADDITIONAL_CLEAN_FILES ${program})
endfunction()
