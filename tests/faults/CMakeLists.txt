file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu)
foreach(program ${programs})
  string(REGEX REPLACE "\\.cu$" "" name ${program})
  brook_test(faults/${name} CONFIGS check COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/expect.sh
    $<TARGET_FILE:brook> ${CMAKE_CURRENT_SOURCE_DIR}/${program})
endforeach()

brook_test(faults/profile CONFIGS check COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/profile.sh
  $<TARGET_FILE:brook> ${CMAKE_CURRENT_SOURCE_DIR}/profile.cu)
