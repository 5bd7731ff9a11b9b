add_library(split_support STATIC support.c)
target_link_libraries(split_support PUBLIC api_fixture)
target_compile_definitions(split_support PRIVATE SPLIT_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")

brook_c_test(split/optimal SOURCES optimal.c)
brook_c_test(split/passes SOURCES passes.c CONFIGS check schedule-portable cpu cuda gl)
brook_c_test(split/rays SOURCES rays.c CONFIGS check cpu cuda)
target_link_libraries(test_split_passes PRIVATE split_support)
target_link_libraries(test_split_rays PRIVATE split_support)
