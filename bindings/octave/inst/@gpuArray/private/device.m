% Runs a command of __brook__ that makes one array.
function g = device (varargin)
  g = class (guarded (__brook__ (varargin{:})), 'gpuArray');
end
