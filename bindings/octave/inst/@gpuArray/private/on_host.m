% Lets Octave compute a rare case, such as one of empty arrays, or raise its own error.
function varargout = on_host (name, varargin)
  [varargout{1:max (nargout, 1)}] = with_gathered (name, varargin{:});
  varargout = cellfun (@gpuArray, varargout, 'UniformOutput', false);
end
