# Writes the package's Octave functions to FUNCTIONS, and the whole package to TARBALL.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(stage ${CMAKE_CURRENT_BINARY_DIR}/brook)
file(REMOVE_RECURSE ${stage} ${FUNCTIONS}/@gpuArray)
file(COPY ${here}/inst ${here}/src ${CMAKE_CURRENT_BINARY_DIR}/DESCRIPTION DESTINATION ${stage})
configure_file(${ROOT}/LICENSE ${stage}/COPYING COPYONLY)
file(COPY ${LIBRARY} DESTINATION ${stage}/src)
file(COPY ${ROOT}/include/ ${ROOT}/src/ DESTINATION ${stage}/src/headers
     FILES_MATCHING PATTERN *.h)

file(STRINGS ${here}/methods.txt lines REGEX "^[a-z]")
foreach(line ${lines})
  string(REPLACE " " ";" names ${line})
  list(POP_FRONT names helper)
  foreach(name ${names})
    file(WRITE ${stage}/inst/@gpuArray/${name}.m
         "function varargout = ${name} (varargin)\n"
         "  [varargout{1:nargout}] = ${helper} ('${name}', varargin{:});\nend\n")
  endforeach()
endforeach()

file(COPY ${stage}/inst/ DESTINATION ${FUNCTIONS})
execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf ${TARBALL} brook RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot write ${TARBALL}")
endif()
