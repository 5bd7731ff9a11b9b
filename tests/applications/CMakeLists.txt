# application_test(NAME PART [SLOW] CONFIGS config... [ENVIRONMENT setting...])
# Runs the function PART of NAME_test.sh, in which $PROGRAM is examples/NAME.
function(application_test name part)
  cmake_parse_arguments(PARSE_ARGV 2 arg "SLOW" "" "CONFIGS;ENVIRONMENT")
  if(arg_SLOW)
    set(slow SLOW)
  endif()
  set(tools PROGRAM=${PROJECT_BINARY_DIR}/examples/example_${name}
            "PROBE=$<TARGET_FILE:device_probe>")
  if(TARGET example_edges)
    list(APPEND tools "PNG_TOOL=$<TARGET_FILE:png_tool>")
  endif()
  brook_test(examples/${name}-${part} ${slow}
             COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh ${part}
             CONFIGS ${arg_CONFIGS} ENVIRONMENT ${tools} ${arg_ENVIRONMENT})
endfunction()

file(GLOB lists CONFIGURE_DEPENDS *.cmake)
foreach(list ${lists})
  include(${list})
endforeach()
