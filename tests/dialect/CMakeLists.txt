set(here ${CMAKE_CURRENT_SOURCE_DIR})

# dialect_program(NAME SOURCE...): an old program, which brcc translates. It must print the lines
# that its first source marks.
function(dialect_program name)
  file(GLOB headers ${here}/*.brh ${here}/*.brhi)
  set(translated "")
  foreach(source ${ARGN})
    get_filename_component(stem ${source} NAME_WE)
    add_custom_command(
      OUTPUT ${stem}.c
      COMMAND ${CMAKE_COMMAND} -E env BROOK_CC=${CMAKE_C_COMPILER}
              $<TARGET_FILE:brcc> -o ${stem} ${here}/${source}
      DEPENDS brcc brook_host ${source} ${headers}
      VERBATIM)
    list(APPEND translated ${CMAKE_CURRENT_BINARY_DIR}/${stem}.c)
  endforeach()
  brook_add_program(dialect_${name} SOURCES ${translated})
  brook_test(dialect/${name} CONFIGS check cpu cuda gl
    COMMAND sh ${PROJECT_SOURCE_DIR}/tests/host/on_device.sh $<TARGET_FILE:brook>
            sh ${here}/expect_marks.sh ${CMAKE_CURRENT_BINARY_DIR}/dialect_${name} ${here}/${ARGV1})
endfunction()

dialect_program(lenient lenient.br lenient_other.bri)
dialect_program(streams streams.br)
dialect_program(operations operations.br)
