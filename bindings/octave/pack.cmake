# Writes the package's Octave functions to FUNCTIONS, and the whole package to TARBALL.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(stage ${CMAKE_CURRENT_BINARY_DIR}/brook)
file(GLOB stale ${FUNCTIONS}/*.m ${FUNCTIONS}/@* ${FUNCTIONS}/class-name)
file(REMOVE_RECURSE ${stage} ${stale})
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

# What gpuArrayAsClassName puts on the path. Octave dispatches on the class of the sizes.
foreach(name zeros ones eye rand randn randi Inf inf NaN nan true false)
  file(WRITE ${stage}/inst/class-name/@double/${name}.m
       "function varargout = ${name} (varargin)\n"
       "  if (strcmp (varargin{end}, 'gpuArray'))\n"
       "    varargout = {gpuArray.${name}(varargin{1:end-1})};\n  else\n"
       "    [varargout{1:nargout}] = builtin ('${name}', varargin{:});\n  end\nend\n")
endforeach()

file(COPY ${stage}/inst/ DESTINATION ${FUNCTIONS})
execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf ${TARBALL} brook RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot write ${TARBALL}")
endif()
