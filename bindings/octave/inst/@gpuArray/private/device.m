% Runs a command of __brook__ that makes one array.
function g = device (varargin)
  g = gpuArray ('__brook__', __brook__ (varargin{:}));
end
