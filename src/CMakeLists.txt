set(library_folders base ir front lower emit device roofline plan api array)
list(TRANSFORM library_folders APPEND "/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${patterns})

# The templates of generated code's own library, and the GPU's sort, become strings.
set(embedded "#include \"emit/library.h\"\n")
function(embed symbol)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(bytes "")
  foreach(path ${ARGN})
    file(READ ${path} more HEX)
    string(APPEND bytes "${more}")
  endforeach()
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  set(embedded "${embedded}const char ${symbol}[] = {${bytes}0};\n" PARENT_SCOPE)
endfunction()
embed(br_library_scalar emit/library/scalar.txt)
embed(br_library_vector emit/library/vector.txt)
embed(br_sort_keys_text plan/gpu_sort/keys.cu)
embed(br_sort_sweeps_text plan/gpu_sort/sweeps.cu)
embed(br_sort_passes_text plan/gpu_sort/passes.cu)
file(GLOB glsl_templates CONFIGURE_DEPENDS emit/library/glsl*.txt)
embed(br_library_glsl ${glsl_templates})
file(CONFIGURE OUTPUT library_text.c CONTENT "${embedded}" @ONLY)

add_library(brook_objects OBJECT ${library_sources} ${CMAKE_CURRENT_BINARY_DIR}/library_text.c)
target_include_directories(brook_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
set_target_properties(brook_objects PROPERTIES C_VISIBILITY_PRESET hidden)

add_library(brook_static STATIC $<TARGET_OBJECTS:brook_objects>)
add_library(brook_shared SHARED $<TARGET_OBJECTS:brook_objects>)
foreach(library brook_static brook_shared)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
  set_target_properties(${library} PROPERTIES
    OUTPUT_NAME brook
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
add_library(Brook::brook ALIAS brook_shared)
add_library(Brook::static ALIAS brook_static)
set_target_properties(brook_shared PROPERTIES
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Worker threads and the handlers for fork and exit outlive a dlclose.
target_link_options(brook_shared PRIVATE LINKER:-z,nodelete)

# For the command and the tests, which may include the library's own headers.
add_library(brook_internal INTERFACE)
target_include_directories(brook_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(brook_internal INTERFACE brook_static)

# What .cu programs call. It is apart from libbrook because it has NVIDIA's names, and prints.
file(GLOB cudart_sources CONFIGURE_DEPENDS cudart/*.c)
add_library(brook_cudart STATIC ${cudart_sources})
target_link_libraries(brook_cudart PRIVATE brook_internal)
target_include_directories(brook_cudart INTERFACE ${PROJECT_SOURCE_DIR}/include/brook/cuda)
set_target_properties(brook_cudart PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(MPI_C_FOUND)
  add_subdirectory(mpi)
endif()
add_subdirectory(cli)
