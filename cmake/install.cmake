# What is installed. No file names the prefix, so the tree works wherever it is moved.
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Brook)

set_target_properties(brook_shared PROPERTIES EXPORT_NAME brook)
set_target_properties(brook_static PROPERTIES EXPORT_NAME static)
set_target_properties(brook PROPERTIES EXPORT_NAME command)
install(TARGETS brook_shared brook_static brook EXPORT BrookTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS brcc brook_host brook_cudart)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/brook TYPE INCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/brook/shims
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/brook)
# Debian's Python looks here, whatever its version. The module first tries the library in lib/.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/bindings/python/brook
        DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)

install(EXPORT BrookTargets NAMESPACE Brook:: DESTINATION ${config_folder})
# Every release runs the programs of all earlier ones.
write_basic_package_version_file(BrookConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${here}/BrookConfig.cmake ${here}/BrookKernels.cmake
              ${PROJECT_BINARY_DIR}/BrookConfigVersion.cmake DESTINATION ${config_folder})

file(RELATIVE_PATH include_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH commands_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(${here}/brook.pc.in brook.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/brook.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT brook.1
  COMMAND ${CMAKE_COMMAND} -DBROOK=$<TARGET_FILE:brook> -DBRCC=$<TARGET_FILE:brcc>
          -DVERSION=${PROJECT_VERSION} -DSETTINGS=${PROJECT_SOURCE_DIR}/docs/commands.md
          -DOUTPUT=brook.1 -P ${here}/man_page.cmake
  DEPENDS brook brcc ${here}/man_page.cmake ${here}/brook.1.in ${PROJECT_SOURCE_DIR}/docs/commands.md
  COMMENT "Writing the man page" VERBATIM)
file(CONFIGURE OUTPUT brcc.1 CONTENT ".so man1/brook.1\n")
install(FILES ${PROJECT_BINARY_DIR}/brook.1 ${PROJECT_BINARY_DIR}/brcc.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/brook)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION ${doc_folder})

add_custom_target(brook_product ALL DEPENDS brook.1)
add_dependencies(brook_product brook brcc brook_static brook_shared)

if(TARGET brook_mpi)
  set_target_properties(brook_mpi PROPERTIES EXPORT_NAME mpi)
  install(TARGETS brook_mpi EXPORT BrookMpiTargets)
  install(EXPORT BrookMpiTargets NAMESPACE Brook:: DESTINATION ${config_folder})
endif()
