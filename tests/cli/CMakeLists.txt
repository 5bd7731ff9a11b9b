file(GLOB scripts CONFIGURE_DEPENDS *.sh)
list(FILTER scripts EXCLUDE REGEX "/support.sh$")
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  brook_test(cli/${name} COMMAND sh ${script} ENVIRONMENT
    BROOK_DEVICE=cpu BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} VERSION=${PROJECT_VERSION}
    SANITIZE=${BROOK_SANITIZE})
endforeach()
set_tests_properties(cli/installed PROPERTIES RESOURCE_LOCK install)
