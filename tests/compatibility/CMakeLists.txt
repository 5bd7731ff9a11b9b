find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  brook_test(compatibility/interface COMMAND sh -c "echo 'SKIPPED: there is no Python' && exit 77")
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(check ${Python3_EXECUTABLE} ${here}/interface.py $<TARGET_FILE:brook_shared>)
add_custom_target(record_interface COMMAND ${check} --add DEPENDS brook_shared VERBATIM)
if(NOT BROOK_SANITIZE)
  brook_test(compatibility/interface COMMAND ${check})
  brook_test(compatibility/planted
             COMMAND sh ${here}/planted.sh ${Python3_EXECUTABLE} $<TARGET_FILE:brook_shared>)
endif()
