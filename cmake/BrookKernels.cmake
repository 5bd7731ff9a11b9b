cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)

# brook_add_kernels(TARGET FILE.br... [STATIC] [TARGETS name...] [OPTIONS word...])
# Runs `brook compile` on each file, adds the results to the target, and links that with Brook.
function(brook_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC" "" "TARGETS;OPTIONS")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "brook_add_kernels: there is no target '${target}'; create it first")
  endif()
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "brook_add_kernels: name at least one .br file after '${target}'")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "brook_add_kernels: kernels become C files, so list C among the "
                        "project's LANGUAGES")
  endif()
  get_target_property(home ${target} SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "brook_add_kernels: call it in ${home}, where '${target}' is created")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  file(MAKE_DIRECTORY "${folder}")
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  if(arg_TARGETS)
    list(JOIN arg_TARGETS , targets)
    list(APPEND arg_OPTIONS --target=${targets})
  endif()

  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME_WLE)
    get_target_property(names ${target} BROOK_KERNEL_FILES)
    if(name IN_LIST names)
      message(FATAL_ERROR "brook_add_kernels: '${target}' has two files that would both become "
                          "${name}.h; rename one")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY BROOK_KERNEL_FILES "${name}")

    set(stem "${folder}/${name}")
    set(depfile "")
    if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.20)
      set(depfile DEPFILE "${stem}.d")
    endif()
    add_custom_command(
      OUTPUT "${stem}.c" "${stem}.h"
      COMMAND "${CMAKE_COMMAND}" -E env "BROOK_CC=${CMAKE_C_COMPILER}"
              $<TARGET_FILE:Brook::command> compile "${source}" -o "${stem}.c" -MMD
              "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
              "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>" ${arg_OPTIONS}
      DEPENDS "${source}" Brook::command
      ${depfile}
      COMMENT "Compiling the kernels of ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${stem}.c" "${stem}.h")
  endforeach()

  set(library Brook::brook)
  if(arg_STATIC)
    set(library Brook::static)
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # target_link_libraries would force one of its two signatures on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${library})
endfunction()

cmake_policy(POP)
